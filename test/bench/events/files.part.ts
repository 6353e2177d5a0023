// Event F1 on public recordings. With --taught it cross-validates on the taught part alone, which is what defaults go by.
import { sum } from 'd3-array';
import { evaluateEvents, scoreDetector } from '../../../src/evaluate/events.ts';
import { type EventOrder, learnEvents } from '../../../src/events/learn.ts';
import { addTallies, f1Of } from '../../../src/events/scores.ts';
import { createRandom, uniform } from '../../../src/learn/random.ts';
import { budgetedBytes } from '../../../src/model/format.ts';
import { lengthOf } from '../../../src/signal/segment.ts';
import { EVENT_SETS, type Trial } from '../../support/event-sets.ts';
import { checkTarget, findData, mean, printTable } from '../report.ts';
import { forestTallies } from './forest.ts';

const SEEDS = [1, 2, 3];
const LABELLINGS = ['exact', 'widened', 'tapped'] as const;
type Labelling = (typeof LABELLINGS)[number];

export default async function measure(): Promise<void> {
  const rows: (string | number)[][] = [];
  for (const { name, folder, target, load } of EVENT_SETS) {
    const path = findData(folder);
    if (!path) continue;
    const trials = await load(path);
    if (process.argv.includes('--taught')) {
      for (const labelling of LABELLINGS) console.log(name, labelling, crossValidate(trials, labelling).toFixed(3));
      continue;
    }
    const [exact, widened, tapped] = LABELLINGS.map((labelling) => SEEDS.map((seed) => test(trials, labelling, seed)));
    const [f1, ...sloppy] = [exact, widened, tapped].map((runs) => mean(runs.map((each) => each.f1)));
    checkTarget(`${name}: event F1`, f1, { atLeast: target });
    checkTarget(`${name}: points lost to widened labels`, 100 * (f1 - sloppy[0]), { atMost: 3 });
    checkTarget(`${name}: points lost to taps`, 100 * (f1 - sloppy[1]), { atMost: 3 });
    rows.push([
      name,
      ...[f1, ...sloppy].map((each) => each.toFixed(3)),
      (await bestOfForest(trials, exact[0].learned))?.toFixed(3) ?? 'no scikit-learn',
      mean(exact.map((each) => each.falseAlarmsPerHour)).toFixed(1),
      mean(exact.map((each) => each.delaySeconds)).toFixed(2),
      Math.max(...exact.flatMap(({ learned }) => learned.map(({ model }) => budgetedBytes(model)))),
    ]);
  }
  printTable(['Data', 'F1', 'Widened', 'One tap', 'Forest', 'False alarms an hour', 'Delay, s', 'Bytes'], rows);
}

function test(trials: Trial[], labelling: Labelling, seed: number) {
  const learned = trials.map(({ order }) => learnEvents(relabel({ ...order, seed }, labelling)));
  const scores = trials.map(({ tested }, at) => scoreDetector(learned[at].model, tested));
  const tally = addTallies(scores);
  return {
    learned,
    f1: f1Of(tally),
    falseAlarmsPerHour: tally.falseAlarms / sum(scores, ({ hours }) => hours),
    delaySeconds: mean(scores.map(({ delaySeconds }) => delaySeconds ?? Number.NaN)),
  };
}

/** Sloppy labels are scored against the exact ones. */
function crossValidate(trials: Trial[], labelling: Labelling): number {
  const learn = (order: EventOrder) => learnEvents(relabel(order, labelling));
  return f1Of(
    addTallies(trials.map(({ order }) => evaluateEvents(order, { folds: trials.length > 1 ? 5 : 3, learn }))),
  );
}

/** The forest gets the threshold that suits the test best, which Whittle does not. */
async function bestOfForest(trials: Trial[], learned: ReturnType<typeof learnEvents>[]): Promise<number | undefined> {
  const best = [];
  for (const [at, trial] of trials.entries()) {
    const tallies = await forestTallies(trial, learned[at]);
    if (!tallies) return undefined;
    best.push(tallies.reduce((most, tally) => (f1Of(tally) > f1Of(most) ? tally : most)));
  }
  return f1Of(addTallies(best));
}

/** Each end moves out by up to a second, though not past halfway to a neighbour. A tap falls anywhere in the event. */
function relabel(order: EventOrder, labelling: Labelling): EventOrder {
  if (labelling === 'exact') return order;
  const random = createRandom(order.seed, 'labels');
  const upTo = (most: number): number => Math.floor(uniform(random) * most);
  const segments = order.segments.map((segment) => ({
    ...segment,
    spans: segment.spans.map(({ label, from, to }, at, spans) => {
      const tap = from + upTo(to - from);
      if (labelling === 'tapped') return { label, from: tap, to: tap + 1 };
      const earliest = at > 0 ? (spans[at - 1].to + from) >> 1 : 0;
      const latest = spans[at + 1] ? (to + spans[at + 1].from) >> 1 : lengthOf(segment);
      const { rate } = order.signal;
      return { label, from: Math.max(earliest, from - upTo(rate)), to: Math.min(latest, to + upTo(rate)) };
    }),
  }));
  return { ...order, segments };
}
