// Damages a killed gateway's database in seeded ways. Each copy must be refused, or open with everything in it.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { createRandom } from '../../simulator/random.ts';
import { resolveConfig } from '../../src/gateway/config/config.ts';
import { Lifetime } from '../../src/gateway/lifetime.ts';
import { openState } from '../../src/gateway/state/open.ts';
import { encode } from '../../src/protocol/encoding.ts';
import { blobVectors } from '../support/gestures.ts';
import { checkTarget, printTable } from './report.ts';

const TRIALS = 20;
const PAGE_BYTES = 4096;
const { uniform } = createRandom(1, 0);
const below = (end: number): number => Math.floor(uniform() * end);
const pageOf = (bytes: Buffer): Buffer =>
  bytes.subarray(PAGE_BYTES * below(bytes.length / PAGE_BYTES)).subarray(0, PAGE_BYTES);
const flip = (bytes: Buffer): number => (bytes[below(bytes.length)] ^= 1 << below(8));

/** Each changes its bytes, or gives others. */
const DAMAGES: Record<string, (bytes: Buffer) => Buffer | undefined> = {
  'cut short': (bytes) => bytes.subarray(0, below(bytes.length)),
  'a page zeroed': (bytes) => void pageOf(bytes).fill(0),
  'a page of garbage': (bytes) => void pageOf(bytes).set(Array.from({ length: PAGE_BYTES }, () => below(256))),
  'a bit flipped': (bytes) => void flip(bytes),
  "a bit flipped in a page's head": (bytes) => void flip(pageOf(bytes).subarray(0, 64)),
};

async function withState(folder: string, use) {
  const lifetime = new Lifetime();
  try {
    const settings = resolveConfig({ tasks: { t: { vector: { size: 4 } } } });
    return await use(await openState(settings, folder, { lifetime, logger: console }));
  } finally {
    await lifetime.end();
  }
}

const contentOf = ({
  tasks: [
    {
      trainer,
      ingest: { counters, backlog },
    },
  ],
}) => [trainer.learner.snapshot(), counters, backlog.sample(counters.kept, { serial: 0, keptAtMs: 0 }, counters.kept)];

export default async function (): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'whittle-damage-'));
  const [sound, copy] = [join(folder, 'sound'), join(folder, 'copy')];
  const messages = blobVectors(600).map(({ features, label }, at) => (at % 3 ? { features, label } : { features }));
  for (const _life of [1, 2, 3]) {
    const received = (message) => ({
      type: 'received',
      route: 'samples',
      device: 'd',
      payload: encode(message, 'json'),
    });
    await withState(sound, ({ log }) => Promise.all(messages.map((each) => log.append('t', received(each)))));
  }
  function openCopy(damage) {
    rmSync(copy, { recursive: true, force: true });
    cpSync(sound, copy, { recursive: true });
    const bytes = readFileSync(join(copy, 'whittle.mdb'));
    writeFileSync(join(copy, 'whittle.mdb'), damage(bytes) ?? bytes);
    return withState(copy, contentOf);
  }

  const whole = await openCopy(() => {});
  const rows = [];
  for (const [name, damage] of Object.entries(DAMAGES)) {
    const counts = { refused: 0, later: 0, whole: 0, unnoticed: 0 };
    const judge = (content) => (isDeepStrictEqual(content, whole) ? 'whole' : 'unnoticed');
    const isRefusal = ({ message }) => message.includes('Nothing was changed');
    for (let trial = 0; trial < TRIALS; trial++) {
      const outcome = await openCopy(damage).then(judge, (error) => {
        if (isRefusal(error)) return 'refused';
        return withState(copy, contentOf).then(judge, (again) => (isRefusal(again) ? 'later' : Promise.reject(again)));
      });
      counts[outcome]++;
    }
    rows.push([name, ...Object.values(counts)]);
  }
  rmSync(folder, { recursive: true });
  printTable(['Damage', 'Refused', 'Failed in use, then refused', 'Opened whole', 'Opened with a loss'], rows);
  checkTarget('copies opened with a loss', Math.max(...rows.map((row) => row[4])), { atMost: 0 });
}
