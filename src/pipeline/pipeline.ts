// A task's state as a fold over its entries in the log, and what the fold has to say.
//
// Every stage is synchronous, so an entry has been all the way through before the next one starts. A stage takes the events
// that it names, and all others pass it by.
import { map, type Observable, type OperatorFunction } from 'rxjs';
import { applyReport } from '../fleet/shadow.ts';
import type { Logged } from '../store/log.ts';
import { admit, type Refused, type Reported } from './ingest/admit.ts';
import { noteAssessment } from './release/history.ts';
import { type Answered, obey } from './commands.ts';
import { editDevices } from './edits.ts';
import type { Entry, Happening, Received } from './entries.ts';
import { admitForeign, admitOverdue } from './ingest/sources/admit.ts';
import { receiveHandovers } from './repartition.ts';
import { joinLabel, noteLabel } from './ingest/join.ts';
import { study, type Teaching } from './training/train.ts';
import { giveUpOnStragglers, observe, putInOrder, type Sampled } from './ingest/observe.ts';
import { notePersonalDecision, type Personalised } from './release/personal.ts';
import { type Predicted, predict, relayPrediction } from './ingest/predict.ts';
import { giveCanariesTime, type Moved, noteDecision, reviewRollouts } from './release/rollouts.ts';
import { on } from './stages.ts';
import type { Task } from './task.ts';

export type DeviceOutput = Refused | Sampled | Predicted | Reported;
export type Output = DeviceOutput | Moved | Personalised | Answered;

/** Both halves. A cluster's learner runs this too, and gets the first half's work as handovers. */
export function foldTask(task: Task): OperatorFunction<Logged<Entry>, Output> {
  return (log$) =>
    perDevice(task, log$).pipe(
      on({
        lesson: (taught) => study(task, taught),
        span: (span) => study(task, span),
        handovers: (handovers) => receiveHandovers(task, handovers),
        decision: (decided) => noteDecision(task, decided),
        personalDecision: ({ decision }) => notePersonalDecision(task, decision),
        assessment: (assessed) => noteAssessment(task, assessed),
        command: (commanded) => obey(task, commanded),
        tick: () => reviewRollouts(task),
        brokerStart: () => noteBrokerStart(task),
      }),
    );
}

/** The first half alone, for some of a cluster's devices. */
export function foldPartition(task: Task): OperatorFunction<Logged<Entry>, DeviceOutput | Teaching> {
  return (log$) =>
    perDevice(task, log$).pipe(
      on({
        command: ({ command }) => editDevices(task, command),
        handovers: nothing,
        decision: nothing,
        personalDecision: nothing,
        assessment: nothing,
        tick: nothing,
        brokerStart: nothing,
      }),
    );
}

/** Admit, put in order, resample, cut windows, compute features, predict, join labels. */
function perDevice(
  task: Task,
  log$: Observable<Logged<Entry>>,
): Observable<DeviceOutput | Teaching | Exclude<Happening, Received>> {
  return log$.pipe(
    map((logged) => advance(task, logged)),
    on({
      received: (entry) => (entry.topic === undefined ? [admit(task, entry)] : admitForeign(task, entry, entry.topic)),
      tick: (tick) => [...admitOverdue(task), tick],
    }),
    on({
      accepted: ({ device, message }) => putInOrder(task, device, message),
      duplicate: nothing,
      reported: (reported) => noteReport(task, reported),
      tick: (tick) => [...giveUpOnStragglers(task), tick],
    }),
    on({ sampled: (sampled) => [sampled, ...noteLabel(task, sampled), ...observe(task, sampled)] }),
    on({ observed: (observation) => [...predict(task, observation), ...joinLabel(task, observation)] }),
  );
}

function advance(task: Task, { position, entry }: Logged<Entry>): Happening {
  task.position = position;
  task.nowMs = entry.atMs;
  return entry;
}

function nothing(): never[] {
  return [];
}

function noteReport(task: Task, reported: Reported): (Reported | Predicted)[] {
  applyReport(reported.device.standing, reported.report);
  return [reported, ...relayPrediction(task, reported)];
}

function noteBrokerStart(task: Task): never[] {
  task.devices.disconnectAll();
  giveCanariesTime(task);
  return [];
}
