// Which writes share a transaction, and which entries may be read before theirs has ended.
import { expect, onTestFinished, test } from 'vitest';
import { Store } from '../../src/store/store.ts';
import { scratchFolder } from '../support/command.ts';

/** Longer than any test, so that only something else can end the wait. */
const endless = () => ({ ms: 1e9, giveUp: undefined });

function open(folder = scratchFolder()) {
  const store = new Store(folder);
  onTestFinished(() => store.close());
  const onDisk = () => store.log.read(0, Infinity).map(({ entry }) => entry);
  return { store, log: store.log, onDisk };
}

test('a patient write stays off the disk until an impatient one takes it along', async () => {
  const { log, onDisk } = open();
  const other = open();
  const waiting = log.append('patient', endless());
  await other.log.append('as long as a commit takes');
  expect(onDisk()).toEqual([]);
  expect(await Promise.all([waiting, log.append('impatient')])).toEqual([1, 2]);
  expect(onDisk()).toEqual(['patient', 'impatient']);
});

test.for([
  ['its time is up', ({ log }) => log.append('b', { ms: 5 })],
  ['it gives up', (_, patience) => patience.giveUp()],
  ['a bundle is full', ({ log }) => log.append('b'.repeat(40_000), endless())],
])('a patient write is committed when %s', async ([, hurry]) => {
  const [opened, patience] = [open(), endless()];
  const waiting = opened.log.append('a', patience);
  hurry(opened, patience);
  expect(await waiting).toBe(1);
});

test('closing commits what waits', async () => {
  const folder = scratchFolder();
  const store = new Store(folder);
  const waiting = store.log.append('a', endless());
  await store.close();
  expect(await waiting).toBe(1);
  expect(open(folder).onDisk()).toEqual(['a']);
});

test('entries are read ahead of the disk up to the first that may not lead, and each only once', async () => {
  const { log } = open();
  const mayLead = (entry) => entry === 'samples';
  const entries = ['samples', 'samples', 'command', 'samples'];
  const stored = Promise.all(entries.map((entry) => log.append(entry)));
  expect(log.read(0, Infinity, mayLead).map(({ position }) => position)).toEqual([1, 2]);
  expect(log.read(2, Infinity, mayLead)).toEqual([]);
  await stored;
  expect(log.read(2, Infinity, mayLead).map(({ position }) => position)).toEqual([3, 4]);
  expect(log.read(0, Infinity).map(({ entry }) => entry)).toEqual(entries);
});
