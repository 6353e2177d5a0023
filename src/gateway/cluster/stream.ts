// An assignment's log as a JetStream stream, whose sequence numbers are the positions and whose timestamps are the clock.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { AckPolicy, type Consumer, DeliverPolicy, type JsMsg } from '@nats-io/jetstream';
import { nanos } from '@nats-io/transport-node';
import type { Entry, LogEvent } from '../../pipeline/entries.ts';
import type { Logged } from '../../store/log.ts';
import { packValue, unpackValue } from '../../store/table.ts';
import { LeaseLost } from './checkpoints.ts';
import { type Cluster, persist } from './connection.ts';
import { type Assignment, OWN } from './names.ts';
import { within } from './within.ts';

const BATCH_MAX = 500;
/** The shortest wait that the client allows. */
const FETCH_MS = 1000;
const SILENCE_MS = 5000;
const RETRY_MS = 250;
const ABANDONED_MS = 20_000;

/** Resolves with the entry's position once most replicas have it. Its id makes sending it again harmless. */
export async function appendTo(
  { jetstream, names }: Cluster,
  assignment: Assignment,
  event: LogEvent,
  signal: AbortSignal,
): Promise<number> {
  const [subject, payload, msgID] = [`${names.log(assignment)}.${OWN}`, packValue(event), randomUUID()];
  return (await persist(() => jetstream.publish(subject, payload, { msgID }), signal)).seq;
}

export async function endOf({ streams, names }: Cluster, assignment: Assignment): Promise<number> {
  return (await streams.info(names.stream(assignment))).state.last_seq;
}

/**
 * Every entry after a position, once and in order, in batches of what has arrived. An idle log gives an empty batch each
 * second. Nothing is acknowledged: the checkpoint says where a holder is, and a new consumer delivers again from there.
 */
export async function* readFrom(
  cluster: Cluster,
  assignment: Assignment,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<Logged<Entry>[]> {
  let position = after;
  while (!signal.aborted) {
    let consumer: Consumer | undefined;
    try {
      consumer = await consumerFrom(cluster, assignment, position + 1);
      for await (const messages of fetchAll(consumer, signal)) {
        // A consumer that has lost its server, or a delivery, is as silent as an idle one.
        if (messages.length === 0 && (await endOf(cluster, assignment)) > position) break;
        position = messages.at(-1)?.seq ?? position;
        yield messages.map((message) => loggedOf(message, assignment));
      }
    } catch (error) {
      if (error instanceof LeaseLost) throw error;
      await sleep(RETRY_MS);
    } finally {
      consumer?.delete().catch(() => {});
    }
  }
}

async function consumerFrom(
  { streams, consumers, jetstream, names }: Cluster,
  assignment: Assignment,
  first: number,
): Promise<Consumer> {
  const stream = names.stream(assignment);
  const info = await consumers.add(stream, {
    deliver_policy: DeliverPolicy.StartSequence,
    opt_start_seq: first,
    ack_policy: AckPolicy.None,
    mem_storage: true,
    num_replicas: 1,
    inactive_threshold: nanos(ABANDONED_MS),
  });
  if ((await streams.info(stream)).state.first_seq > first) throw new LeaseLost();
  return jetstream.consumers.getConsumerFromInfo(info);
}

/** Ends at the first sign that a delivery was missed. */
async function* fetchAll(consumer: Consumer, signal: AbortSignal): AsyncGenerator<JsMsg[]> {
  let last: JsMsg | undefined;
  while (!signal.aborted) {
    const before = last;
    const messages = await within(SILENCE_MS, consumer.fetch({ max_messages: BATCH_MAX, expires: FETCH_MS }));
    const deliveries = messages[Symbol.asyncIterator]();
    let batch: JsMsg[] = [];
    try {
      for (;;) {
        // While a batch gathers, the next message has arrived already.
        const { done, value: message } = await (batch.length > 0
          ? deliveries.next()
          : within(SILENCE_MS, deliveries.next()));
        if (done) break;
        if (message.info.deliverySequence !== (last?.info.deliverySequence ?? 0) + 1) return;
        if (last && message.seq !== last.seq + 1) return;
        batch.push(message);
        last = message;
        if (messages.getReceived() > messages.getProcessed()) continue;
        yield batch;
        batch = [];
        if (signal.aborted) return;
      }
    } finally {
      messages.stop();
    }
    if (batch.length > 0 || last === before) yield batch;
  }
}

function loggedOf({ subject, data, seq, info }: JsMsg, { task }: Assignment): Logged<Entry> {
  const [head, device, kind] = subject.split('.').slice(3);
  const route = kind === undefined ? head : `${head}/${kind}`;
  const event: LogEvent = head === OWN ? ownOf(data) : { type: 'received', route, device, payload: data };
  return { position: seq, entry: { ...event, task, atMs: Math.floor(info.timestampNanos / 1e6) } };
}

/** What no worker wrote only holds its place. */
function ownOf(data: Uint8Array): LogEvent {
  try {
    return unpackValue(data);
  } catch {
    return { type: 'tick' };
  }
}
