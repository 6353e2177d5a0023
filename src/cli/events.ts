// What `train`, `evaluate` and `predict` do with events.
import { sum } from 'd3-array';
import { counted, percent, roughly } from '../charts/numbers.ts';
import { describeEventData, describeEventResult, eventClassTable, thresholdTable } from '../evaluate/event-tables.ts';
import type { EventEvaluation } from '../evaluate/events.ts';
import { checkEventBudget, type EventOrder, learnEvents } from '../events/learn.ts';
import { f1Of } from '../events/scores.ts';
import { BACKGROUND } from '../model/detector.ts';
import { encodeModel, UNRELEASED } from '../model/format.ts';
import { signalSpace } from '../model/inputs.ts';
import { loadModel } from '../model/model.ts';
import { printable, quote, quoteAll } from '../recordings/errors.ts';
import { type Account, openRecordings, type Recordings } from '../recordings/open.ts';
import { SEGMENT_VALUES_MAX } from '../recordings/segments.ts';
import { lengthOf, type Segment } from '../signal/segment.ts';
import type { SignalSpec } from '../signal/spec.ts';
import { summariseAccount } from './account-text.ts';
import { describeModel } from './inspect.ts';
import { saveFiles, warn, writeOutput } from './output.ts';
import { withProgress } from './progress.ts';
import { layOut } from './table.ts';
import { budgetOf, readOptionsOf, refuseLostClasses, type TrainingFlags } from './training-flags.ts';

/** Flags of the learners of windows, and of what is made from those. */
const UNUSED = [
  ...['learner', 'matrix', 'dissimilarities', 'mixing', 'sparsity', 'rank', 'metric', 'prototypesPerClass'],
  ...['examplesPerClass', 'within', 'cost', 'maxCost', 'reject', 'minConfidence', 'saveLearner', 'sweep'],
];

export async function openEvents(
  paths: string[],
  flags: TrainingFlags,
): Promise<{ order: EventOrder; account: Account }> {
  checkFlags(flags);
  const data = await openRecordings(paths, readOptionsOf(flags));
  const { window, hop, orientation, falseAlarmsPerHour, seed } = flags;
  const spec = { ...(data.signal as SignalSpec), format: 2 as const, ...(orientation && { orientation }) };
  const budget = budgetOf({ ...flags, format: 2 }, signalSpace(spec));
  checkEventBudget(budget);
  const segments = await withProgress('Reading', (report) => readAll(data, report));
  const account = data.account();
  refuseLostClasses(account, paths[0]);
  const order = {
    segments: withBackground(segments, flags.background),
    signal: { ...spec, window, hop },
    budget,
    envelope: UNRELEASED,
    seed,
    falseAlarmsPerHour,
  };
  return { order, account };
}

export async function trainEvents(paths: string[], flags: TrainingFlags & { out: string }): Promise<void> {
  const { order, account } = await openEvents(paths, flags);
  const { model, events, hours, expected } = await withProgress('Learning', (report) => learnEvents(order, report));
  const bytes = encodeModel(model);
  await saveFiles([{ path: flags.out, content: bytes }]);

  const { hits, misses, falseAlarms } = expected;
  const [rate, wanted = Infinity] = [falseAlarms / hours, flags.falseAlarmsPerHour];
  if (rate > wanted)
    warn(`fewer than ${roughly(rate)} false alarms an hour would miss most events. Record more of both`);
  else if (wanted * hours < 1)
    warn(`${roughly(60 * hours)} minutes cannot show that false alarms are so rare. Record more background`);
  const lines = [
    `Learned   ${counted(events.length, 'event')} in ${roughly(60 * hours)} minutes`,
    `Expect    F1 ${f1Of(expected).toFixed(3)}, ${percent(misses / (hits + misses))} missed and ${roughly(rate)} false alarms an hour, as on the parts that were held out`,
    ...summariseAccount(account),
    ...describeModel(loadModel(bytes)),
  ];
  await writeOutput([`${lines.map(printable).join('\n')}\n`]);
}

export function describeEventEvaluation(evaluation: EventEvaluation): string[] {
  return [
    `Data      ${describeEventData(evaluation)}`,
    `Result    ${describeEventResult(evaluation)}`,
    '',
    ...layOut(eventClassTable(evaluation)),
    '',
    ...layOut(thresholdTable(evaluation)),
  ];
}

function checkFlags(flags: TrainingFlags): void {
  if (flags.rate === undefined)
    throw new Error('events are found in raw samples: give --rate, the samples in a second');
  if (flags.format === 1) throw new Error('format 1 cannot hold a detector of events: leave --format out');
  const unused = flags.copies
    ? Object.entries(flags).find(([name, value]) => value !== undefined && UNUSED.includes(name))?.[0]
    : 'noCopies';
  if (unused) throw new Error(`--${unused.replace(/[A-Z]/g, '-$&').toLowerCase()} does not apply to events`);
}

async function readAll(data: Recordings, report: (share: number) => void): Promise<Segment[]> {
  const segments: Segment[] = [];
  let valueCount = 0;
  for await (const own of data.segments()) {
    for (const segment of own) segments.push(segment);
    valueCount += sum(own, lengthOf) * data.columns.length;
    if (valueCount > 4 * SEGMENT_VALUES_MAX)
      throw new Error(`over ${4 * SEGMENT_VALUES_MAX} values are too many to find events in. Give fewer files`);
    report(data.shareRead());
  }
  return segments;
}

/** The class that is named becomes unlabelled, since all of that is background. */
function withBackground(segments: Segment[], background = BACKGROUND): Segment[] {
  const labels = new Set(segments.flatMap(({ spans }) => spans.map(({ label }) => label)));
  if (background !== BACKGROUND && !labels.has(background))
    throw new Error(printable(`--background: nothing is labelled ${quote(background)}, only ${quoteAll([...labels])}`));
  return segments.map((segment) => ({
    ...segment,
    spans: segment.spans.filter(({ label }) => label !== background && label !== BACKGROUND),
  }));
}
