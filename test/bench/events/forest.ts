// A random forest in the place of a detector's classifier: the same windows, every feature, and the same votes.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tallyDecisions } from '../../../src/evaluate/events.ts';
import type { LearnedEvents } from '../../../src/events/learn.ts';
import type { Tally } from '../../../src/events/scores.ts';
import { cutEventWindows } from '../../../src/events/windows.ts';
import { createRandom } from '../../../src/learn/random.ts';
import { buildBank } from '../../../src/signal/bank.ts';
import { computeFeatures } from '../../../src/signal/features.ts';
import { windowAround, windowMiddles } from '../../../src/signal/segment.ts';
import { run } from '../../support/command.ts';
import type { Trial } from '../../support/event-sets.ts';

/** Its tally at each threshold. Undefined without scikit-learn. */
export async function forestTallies(
  { order, tested }: Trial,
  { model, events }: LearnedEvents,
): Promise<Tally[] | undefined> {
  const { window, hop } = model.inputs.bank.spec;
  const bank = buildBank({ ...order.signal, window, hop, format: 2 });
  const segments = [...new Set([...events.map(({ segment }) => segment), ...order.segments])];
  const { positives, nearMisses, scans } = cutEventWindows(bank, segments, events, createRandom(1, 'events'));
  const background = [...nearMisses, ...scans.flatMap(({ windows }) => windows).filter((each) => each.background)];
  const taught = [
    ...positives.map(({ event, values }) => Float32Array.of(model.classes.indexOf(event.label), ...values)),
    ...background.map(({ values }) => Float32Array.of(model.classes.length - 1, ...values)),
  ];
  const middles = tested.map(({ segment }) => windowMiddles(segment, bank.spec));
  const windows = tested.flatMap(({ segment }, at) =>
    middles[at].map((middle) => Float32Array.from(computeFeatures(bank, windowAround(segment, middle, window)))),
  );

  const folder = mkdtempSync(join(tmpdir(), 'whittle-forest-'));
  const paths = [taught, windows].map((rows, at) => {
    writeFileSync(join(folder, `${at}`), Buffer.concat(rows.map((row) => new Uint8Array(row.buffer))));
    return join(folder, `${at}`);
  });
  const script = fileURLToPath(new URL('forest.py', import.meta.url));
  const { code, stdout } = await run(process.env.WHITTLE_PYTHON ?? 'python3', [
    script,
    ...paths,
    `${bank.features.length}`,
  ]);
  rmSync(folder, { recursive: true });
  if (code !== 0) return undefined;

  const decisions = stdout
    .trim()
    .split('\n')
    .map((line) => line.split(' ').map(Number))
    .map(([classIndex, confidence]) => ({ classIndex, confidence }));
  const scanned = tested.map((piece, at) => ({
    pieces: [piece],
    decisions: decisions.splice(0, middles[at].length),
    firstMiddle: middles[at][0],
  }));
  return tallyDecisions(model, scanned);
}
