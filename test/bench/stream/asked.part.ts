// Labels that the gateway asks for against random ones, from a cold start. The windows of HAPT's training subjects wait
// in the backlog, and the 16-feature release is scored on the unseen subjects.
import { randomLcg } from 'd3-random';
import { loadHapt } from '../../../simulator/hapt.ts';
import { loadModel } from '../../../src/model/model.ts';
import { WANTED_MAX } from '../../../src/pipeline/ingest/wanted.ts';
import { BODY_SPACE, featuresOf } from '../../support/body.ts';
import { openTask } from '../../support/folded-task.ts';
import { wantedLabels } from '../../support/wanted.ts';
import { checkTarget, findData, mean, printTable } from '../report.ts';

/** The curves are flat around the goal, so half a point of noise in their means can double the labels needed. */
const SEEDS = Array.from({ length: 20 }, (_, at) => at + 1);
const COUNTS = [50, 100, 150, 200, 250, 300, 400];
const GOAL = 0.92;
const HOP_MS = 1280;

export default async function () {
  const folder = findData('hapt');
  if (!folder) return;
  const [pool, unseen] = await Promise.all(
    ['training', 'unseen'].map(async (subjects) =>
      (await loadHapt(folder, { subjects })).flatMap((segment) =>
        featuresOf(segment).map((values) => ({ device: segment.subject, label: segment.label, values })),
      ),
    ),
  );
  const curves = {};
  for (const choice of ['asked', 'random']) {
    const runs = [];
    for (const seed of SEEDS) runs.push(await label(pool, unseen, choice, seed));
    for (const model of ['release', 'learner'])
      curves[`${choice}, ${model}`] = COUNTS.map((_, at) => mean(runs.map((run) => run[at][model])));
  }
  printTable(
    ['Labels', ...COUNTS.map(String), 'To 92%'],
    Object.entries(curves).map(([name, curve]) => [
      name,
      ...curve.map((share) => (100 * share).toFixed(1)),
      labelsNeeded(curve).toFixed(0),
    ]),
  );
  const [asked, random] = ['asked', 'random'].map((choice) => labelsNeeded(curves[`${choice}, release`]));
  checkTarget('asked-for labels until the release reaches 92%', asked, { atMost: 250 });
  // Random labels that never get there need more than were tried.
  checkTarget('as a share of the random ones needed', asked / Math.min(random, COUNTS.at(-1)), { atMost: 0.75 });
}

async function label(pool, unseen, choice: string, seed: number) {
  const folded = openTask({ vector: { names: BODY_SPACE.names }, seed, unlabelled: { guess: true } });
  const random = randomLcg(seed);
  const shuffled = pool
    .map((_, at) => [random(), at])
    .sort(([a], [b]) => a - b)
    .map(([, at]) => at);
  // Each seed leaves out another hundredth, or the gateway would look at the same windows every time.
  const waiting = shuffled.slice(pool.length / 100);
  for (const at of waiting.toSorted((a, b) => a - b))
    folded.send('samples', pool[at].device, { t: at * HOP_MS, features: new Uint8Array(pool[at].values.buffer) });

  const accuracyOf = (model) => mean(unseen.map(({ values, label }) => Number(model.predict(values).label === label)));
  const scores = [];
  for (let count = WANTED_MAX; count <= COUNTS.at(-1); count += WANTED_MAX) {
    const chosen =
      choice === 'asked'
        ? wantedLabels(folded.task.ingest, folded.task.time.nowMs).windows.map(({ from }) => from / HOP_MS)
        : waiting.splice(0, WANTED_MAX);
    for (const at of chosen)
      folded.send('labels', pool[at].device, { label: pool[at].label, from: at * HOP_MS, to: at * HOP_MS + 1 });
    if (!COUNTS.includes(count)) continue;
    const bytes = await folded.release();
    scores.push({ release: accuracyOf(loadModel(bytes)), learner: accuracyOf(folded.task.trainer.learner) });
  }
  await folded.close();
  return scores;
}

/** Where the curve first reaches the goal, between two counts by interpolation. */
function labelsNeeded(curve: number[]): number {
  const at = curve.findIndex((share) => share >= GOAL);
  if (at <= 0) return COUNTS[at] ?? Infinity;
  return COUNTS[at] - ((COUNTS[at] - COUNTS[at - 1]) * (curve[at] - GOAL)) / (curve[at] - curve[at - 1]);
}
