// A task's state as a fold over its entries in the log:  log → ingest → training → release.
//
// Every stage is synchronous, so an entry has been all the way through before the next one starts. A stage is given the
// state of its own part. It takes the events that it names, and all others pass it by.
import { filter, map, type OperatorFunction } from 'rxjs';
import type { Logged } from '../store/log.ts';
import { type Answered, applyCommand, evictStrayClasses, recountEvents } from './commands.ts';
import type { Entry, LogEvent } from './entries.ts';
import { admit, type Received, type Refused, type Reported } from './ingest/admit.ts';
import { reportOverduePeaks } from './ingest/detect.ts';
import { applyEdit } from './ingest/edits.ts';
import { type Occurred, relayOccurrence } from './ingest/history/occurrences.ts';
import { holdChannels, moveTimeOn } from './ingest/hold.ts';
import type { Ingest } from './ingest/ingest.ts';
import { type Attributed, attribute, joinLabel, keepUnlabelled, type Labelled } from './ingest/join.ts';
import { giveUpOnStragglers, observe, putInOrder, type Sampled, type Taught } from './ingest/observe.ts';
import { type Predicted, predict, relayPrediction } from './ingest/predict.ts';
import { admitForeign, admitOverdue } from './ingest/sources/admit.ts';
import { type LabelledSpan, noteLabel } from './ingest/spans.ts';
import { followState } from './ingest/states.ts';
import { followStamp } from './ingest/steady-clock.ts';
import { countRepeat, noteAssessment } from './release/history.ts';
import type { ReleaseManager } from './release/manager.ts';
import { dropOrphanedReleases, notePersonalDecision, type Personalised } from './release/personal.ts';
import { giveCanariesTime, type Moved, noteDecision, reviewRollouts, scoreCanary } from './release/rollouts.ts';
import { type RepartitionRecord, receiveRecords, recordsOf } from './repartition.ts';
import { on, watch } from './stages.ts';
import type { Task } from './task.ts';
import { watchInput } from './training/drift.ts';
import { type Corrected, correct, train } from './training/train.ts';

export type DeviceOutput = Refused | Sampled | Predicted | Reported | Occurred;
export type Output = DeviceOutput | Corrected | Moved | Personalised | Answered;

const DEVICE_OUTPUTS = ['refused', 'sampled', 'predicted', 'reported', 'occurred'];

/** All three parts. A cluster's learner runs this too, and gets its devices' examples from the partitions. */
export function foldTask(task: Task): OperatorFunction<Logged<Entry>, Output> {
  const { ingest, trainer, manager } = task;
  return (log$) =>
    log$.pipe(
      foldIngest(ingest, task.time),
      on({ handovers: (repartitioned) => receiveRecords(ingest, repartitioned) }),
      on({ labelled: (labelled) => attribute(ingest, labelled) }),
      // Training
      watch({
        predicted: ({ device, input }) => input && watchInput(trainer, { device, ...input }),
        decision: ({ fitted, decision }) => fitted && trainer.predictFrom(fitted, decision.learned),
        labelled: (attributed) => train(trainer, attributed),
      }),
      on({
        input: (input) => watchInput(trainer, input),
        span: (span) => (task.plan.events ? [recountEvents(task)] : correct(trainer, span)),
        taught: () => void recountEvents(task),
      }),
      // Release
      watch({
        corrected: () => dropOrphanedReleases(manager),
        sampled: (sampled) => manager.labelEnd.noteSampled(sampled, task.time.position),
        labelled: ({ example }) => manager.labelEnd.noteExample(example, task.time.position),
      }),
      on({
        labelled: (attributed) => scoreExample(manager, attributed),
        decision: (decided) => noteDecision(manager, decided),
        personalDecision: ({ decision }) => notePersonalDecision(manager, decision),
        assessment: (assessed) => noteAssessment(manager, assessed),
        tick: () => reviewRollouts(manager),
        brokerStart: () => giveCanariesTime(manager),
      }),
      // What reaches back, or into every part
      watch({ sampled: () => evictStrayClasses(task) }),
      on({
        withdrawn: (window) => keepUnlabelled(ingest, window),
        command: ({ command }) => applyCommand(task, command),
      }),
    );
}

/** Ingest alone, for some of a cluster's devices. What the learner needs is added to `outbox`. */
export function foldPartition(
  ingest: Ingest,
  time: Task['time'],
  outbox: RepartitionRecord[],
): OperatorFunction<Logged<Entry>, DeviceOutput> {
  const send = (event: Reported | Labelled | LabelledSpan): void => void outbox.push(...recordsOf(event));
  return (log$) =>
    log$.pipe(
      foldIngest(ingest, time),
      on({ command: ({ command }) => applyEdit(ingest, command) }),
      watch({ reported: send, labelled: send, span: send }),
      filter((event): event is DeviceOutput => DEVICE_OUTPUTS.includes(event.type)),
    );
}

/** Admit, put in order, resample, cut windows, compute features, predict, join labels. */
function foldIngest(
  ingest: Ingest,
  time: Task['time'],
): OperatorFunction<
  Logged<Entry>,
  DeviceOutput | Labelled | LabelledSpan | Taught | Exclude<LogEvent, Received | { type: 'turnedAway' | 'published' }>
> {
  return (log$) =>
    log$.pipe(
      map(({ position, entry }): LogEvent => {
        time.position = position;
        time.nowMs = entry.atMs;
        followStamp(ingest.clock, entry);
        return entry;
      }),
      on({
        received: (entry) =>
          entry.topic === undefined ? [admit(ingest, entry)] : admitForeign(ingest, entry, entry.topic),
        tick: (tick) => [...admitOverdue(ingest), tick],
      }),
      watch({ brokerStart: (start) => ingest.devices.disconnectAll(start) }),
      on({
        turnedAway: ({ refusals }) => ingest.noteRefusals(refusals),
        published: (published) => ingest.history.outbox.confirm(published),
      }),
      on({
        accepted: ({ device, message }) =>
          holdChannels(ingest, device, message).flatMap((each) => putInOrder(ingest, device, each)),
        duplicate: () => {},
        reported: (reported) => [reported, ...relayPrediction(ingest, reported), ...relayOccurrence(ingest, reported)],
        tick: (tick) => [
          ...moveTimeOn(ingest).flatMap(({ device, frames }) =>
            frames.flatMap((each) => putInOrder(ingest, device, each)),
          ),
          ...giveUpOnStragglers(ingest),
          ...reportOverduePeaks(ingest),
          tick,
        ],
      }),
      on({ sampled: (sampled) => [sampled, ...noteLabel(ingest, sampled), ...observe(ingest, sampled)] }),
      on({
        observed: (observation) => [
          ...predict(ingest, observation),
          ...followState(ingest, observation),
          ...joinLabel(ingest, observation),
        ],
      }),
    );
}

function scoreExample(manager: ReleaseManager, attributed: Attributed): void {
  if (attributed.isRecut) return;
  countRepeat(manager, attributed);
  scoreCanary(manager, attributed);
}
