import { loadHapt } from '../../simulator/hapt.ts';

const loaded = new Map();

/** Reading HAPT takes seconds, so the tests of a worker share each reading. None may change it. */
export function sharedHapt(folder: string, subjects: 'training' | 'unseen', order = 'recorded') {
  const key = JSON.stringify([folder, subjects, order]);
  if (!loaded.has(key)) loaded.set(key, loadHapt(folder, { subjects, order }));
  return loaded.get(key);
}
