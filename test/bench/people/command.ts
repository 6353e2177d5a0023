import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadModel } from '../../../src/model/model.ts';
import { whittle } from '../../support/command.ts';
import { meanRecall } from './data.ts';

let modelCount = 0;

/** A model of at most 1,024 bytes, from the built `whittle train`, and the score that it says to expect. */
export async function trainKilobyte(scratch, paths, flags) {
  const out = join(scratch, `${modelCount++}.model`);
  const { code, stdout, stderr } = await whittle(
    'train',
    ...paths,
    ...flags.map(String),
    '--max-bytes',
    '1024',
    '--out',
    out,
  );
  if (code !== 0) throw new Error(stderr);
  const model = loadModel(readFileSync(out));
  if (model.bytes.length > 1024) throw new Error(`${out} has ${model.bytes.length} bytes`);
  return { model, expected: Number(/^Expect +([\d.]+)%/m.exec(stdout)?.[1]) / 100 };
}

export const motionFlags = (rate, seed) => [
  '--label',
  'label',
  '--rate',
  rate,
  '--window',
  128,
  '--hop',
  64,
  '--seed',
  seed,
];

/** As a device runs it, on windows of the channels `names`. */
export function recallOf(model, windows, names) {
  const places = model.columns.map((name) => names.indexOf(name));
  return meanRecall(windows, ({ channels }) => model.predictWindow(places.map((place) => channels[place])).label);
}
