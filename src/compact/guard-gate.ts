// The gate's rules for models that answer `unknown`.
import type { ClassSample } from '../learn/reservoir.ts';
import type { Budget } from './budget.ts';
import type { Order } from './compactor.ts';
import type { Metrics } from './metrics.ts';

/** Without being asked, a task waits this long for a second class, and then releases a novelty model. */
const UNASKED_EXAMPLES = 1000;
const UNASKED_FALSE_ALARMS = 0.001;

/** A better guard is worth this much recall. */
const RECALL_SLACK = 0.005;
/** Alarms come in runs, so their count varies more than Poisson's would. */
const ALARM_SLACK = { factor: 2, count: 3 };
/** A radius that lies this much closer to ordinary input is worth a release. */
const TIGHTENING = 1.5;

/** The budget, with a false-alarm rate if the task has gone on for long with a single class. */
export function withNovelty({ learner, budget }: Order, classes: readonly ClassSample[]): Budget {
  const isLone = learner.kind === 'sparse' && classes.length === 1 && classes[0].seen >= UNASKED_EXAMPLES;
  return isLone ? { ...budget, reject: budget.reject ?? UNASKED_FALSE_ALARMS } : budget;
}

/** Recall says nothing of a guard, which an early release has fitted to few examples: it is too tight or too loose. */
export function whyGuardsBetter(candidate: Metrics, incumbent: Metrics, { reject }: Budget): string | undefined {
  if (reject === undefined || candidate.recall < incumbent.recall - RECALL_SLACK) return undefined;
  const withSlack = (alarms: number): number => ALARM_SLACK.factor * alarms + ALARM_SLACK.count;
  const expected = reject * candidate.exampleCount;
  if (incumbent.alarms > withSlack(expected) && candidate.alarms < incumbent.alarms / 2) {
    return 'fewer false alarms';
  }
  const isTighter = candidate.anomaly > TIGHTENING * incumbent.anomaly;
  return isTighter && candidate.alarms <= withSlack(expected) ? 'more alert to unfamiliar input' : undefined;
}
