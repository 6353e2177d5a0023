// Connects one task to its broker: publishes what the fold says, and logs what time and the gate add to it.
import { isDeepStrictEqual } from 'node:util';
import {
  concatMap,
  connect,
  distinctUntilChanged,
  exhaustMap,
  filter,
  firstValueFrom,
  ignoreElements,
  map,
  merge,
  type Observable,
  race,
  type SchedulerLike,
  startWith,
  switchMap,
  takeWhile,
  tap,
  timer,
} from 'rxjs';
import type { Output } from '../../pipeline/pipeline.ts';
import { rolloutsUnderWay } from '../../pipeline/release/rollouts.ts';
import { ofType } from '../../pipeline/stages.ts';
import { encode } from '../../protocol/encoding.ts';
import type { InputsMessage, PredictionMessage } from '../../protocol/messages.ts';
import type { StatusMessage, Warning } from '../../protocol/status.ts';
import { type TaskAddress, topicOf } from '../../protocol/topics.ts';
import { runEvaluations } from '../compaction/evaluations.ts';
import type { JobThread } from '../compaction/job-thread.ts';
import type { Link, Logger } from '../link.ts';
import { deliverInChunks } from './chunked-delivery.ts';
import { ERRORS_PER_SECOND, limitRate } from './limit-rate.ts';
import { tellModes } from './modes.ts';
import { publishOccurrences, publishOver } from './occurrences.ts';
import { type GatewayRelease, publishReleases } from './releases.ts';
import { askForLabels } from './requests.ts';
import type { ServedTask } from './served-task.ts';
import { tellWarnings } from './warnings.ts';

export interface GatewayPrediction extends PredictionMessage {
  task: string;
  device: string;
}

export interface GatewayStatus extends StatusMessage {
  task: string;
}

export type Announcement =
  | { type: 'prediction'; value: GatewayPrediction }
  | { type: 'release'; value: GatewayRelease }
  | { type: 'status'; value: GatewayStatus };

export interface ServiceContext {
  address: TaskAddress;
  link: Link;
  compactor: JobThread;
  logger: Logger;
  clock: SchedulerLike;
}

const STATUS_INTERVAL_MS = 200;
const TICK_INTERVAL_MS = 100;
const TICKS_PER_REVIEW = 5;
/** A broker that takes longer over the gateway's last word publishes its will instead. */
const FAREWELL_MS = 2000;

const BROKER_DOWN: Warning = {
  code: 'broker-down',
  message:
    'the gateway has no connection to its broker, so it hears no device and publishes nothing. Check that the broker runs and lets it in. The gateway keeps trying',
  count: 1,
};

export function serveTask(served: ServedTask, serving: ServiceContext): Observable<Announcement> {
  const { task, outputs$ } = served;
  const { address, link } = serving;
  return merge(
    served.warnOf(() => (link.isConnected() ? [] : [BROKER_DOWN])),
    answerDevices(outputs$, serving),
    publishReleases(served, serving).pipe(map((value): Announcement => ({ type: 'release', value }))),
    publishOccurrences(task.ingest.history.outbox, outputs$, {
      publish: (publication) => served.durable().then(() => publishOver(link, address, publication)),
      record: (published) => served.record(published),
    }),
    publishInputs(served, serving),
    deliverInChunks(task, outputs$, { address, link, signed: (release) => served.signed(release) }),
    tellModes(task, outputs$, address, link),
    askForLabels(() => served.wanted(), address, link),
    publishStatus(served, serving),
    recordTicks(served, serving.clock),
    runEvaluations(served, serving),
  );
}

export function publishOffline(served: ServedTask, { address, link }: ServiceContext): Promise<unknown> {
  const said = link.retain(topicOf(address, 'status'), encode({ ...served.status(), online: false }, 'json'));
  return firstValueFrom(race(said, timer(FAREWELL_MS)));
}

/** Sends ingest's predictions and refusals. */
export function answerDevices(
  outputs$: Observable<Output>,
  { address, link }: { address: TaskAddress; link: Pick<Link, 'send'> },
): Observable<Announcement> {
  const predictions$ = outputs$.pipe(
    ofType('predicted'),
    map(({ device, prediction, encoding }): Announcement => {
      link.send(topicOf(address, 'predictions', device), encode(prediction, encoding));
      return { type: 'prediction', value: { task: address.task, device, ...prediction } };
    }),
  );
  const errors$ = outputs$.pipe(
    ofType('refused'),
    limitRate(({ device }) => device, ERRORS_PER_SECOND),
    tap(({ device, error, encoding }) => link.send(topicOf(address, 'errors', device), encode(error, encoding))),
    ignoreElements(),
  );
  return merge(predictions$, errors$);
}

function publishInputs({ task }: ServedTask, { address, link }: ServiceContext): Observable<never> {
  const { names, bank } = task.plan.space;
  // These two say nothing about what to send, and released programs refuse keys that they do not know.
  const signal = bank && { ...bank.spec, format: undefined, orientation: undefined };
  const inputs: InputsMessage = signal ? { signal } : { vector: { size: names.length, names } };
  return link.connected$.pipe(
    concatMap(() => link.retain(topicOf(address, 'inputs'), encode(inputs, 'json'))),
    ignoreElements(),
  );
}

function publishStatus(served: ServedTask, serving: ServiceContext): Observable<Announcement> {
  const { address, link } = serving;
  const changes$ = timer(STATUS_INTERVAL_MS, STATUS_INTERVAL_MS).pipe(
    startWith(0),
    map(() => served.status()),
    distinctUntilChanged<StatusMessage>(isDeepStrictEqual),
  );
  const publish = (status: StatusMessage): Announcement => {
    void link.retain(topicOf(address, 'status'), encode(status, 'json'));
    return { type: 'status', value: { task: served.name, ...status } };
  };
  return link.connected$.pipe(
    switchMap(() => changes$),
    connect((statuses$) => {
      const warnings$ = statuses$.pipe(map(({ warnings }) => warnings));
      return merge(statuses$.pipe(map(publish)), tellWarnings(warnings$, served.task.devices, serving));
    }),
  );
}

/** The fold has no clock of its own, so it is told that time passes for stragglers, canaries and silent devices. */
function recordTicks(served: ServedTask, clock: SchedulerLike): Observable<never> {
  const { task } = served;
  const isRollingOut = (): boolean => rolloutsUnderWay(task.manager).length > 0;
  const isReviewDue = (count: number): boolean => count % TICKS_PER_REVIEW === 0 && isRollingOut();
  const needsTime = (): boolean => task.devices.needTime || isRollingOut();
  return served.batches$.pipe(
    filter(needsTime),
    exhaustMap(() => timer(TICK_INTERVAL_MS, TICK_INTERVAL_MS).pipe(takeWhile(needsTime))),
    filter(
      (count) => task.devices.waiting.size > 0 || task.devices.dueInOrder(clock.now()).length > 0 || isReviewDue(count),
    ),
    exhaustMap(() => served.record({ type: 'tick' })),
    ignoreElements(),
  );
}
