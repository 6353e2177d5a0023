// Publishes a task's events and changes from its outbox, in order, and logs how far the broker has taken them.
import { exhaustMap, ignoreElements, merge, type Observable, timer } from 'rxjs';
import type { Outbox, Publication, Published } from '../../pipeline/ingest/history/outbox.ts';
import type { Output } from '../../pipeline/pipeline.ts';
import { ofType } from '../../pipeline/stages.ts';
import { encode } from '../../protocol/encoding.ts';
import { type TaskAddress, topicOf } from '../../protocol/topics.ts';
import type { Link } from '../link.ts';

export interface Publisher {
  /** Resolves with whether the broker is done with it. */
  publish(publication: Publication): Promise<boolean>;
  record(published: Published): Promise<unknown>;
}

const RETRY_MS = 1000;
const IN_FLIGHT_MAX = 100;

export function publishOccurrences(
  outbox: Outbox,
  outputs$: Observable<Output>,
  { publish, record }: Publisher,
): Observable<never> {
  async function drain(): Promise<void> {
    while (outbox.waiting.length > 0) {
      const batch = outbox.waiting.slice(0, IN_FLIGHT_MAX);
      const failedAt = (await Promise.all(batch.map(publish))).indexOf(false);
      const last = batch[(failedAt < 0 ? batch.length : failedAt) - 1];
      if (last) await record({ type: 'published', through: last.serial });
      if (failedAt >= 0) return;
    }
  }
  return merge(outputs$.pipe(ofType('occurred')), timer(0, RETRY_MS)).pipe(exhaustMap(drain), ignoreElements());
}

/** One that the broker refuses would be refused again, and would hold up the rest. The link logs why. */
export async function publishOver(
  link: Link,
  address: TaskAddress,
  { route, device, message }: Publication,
): Promise<boolean> {
  const [topic, payload] = [topicOf(address, route, device), encode(message, 'json')];
  const isTaken = await (route === 'changes' ? link.retain(topic, payload) : link.deliver(topic, payload));
  return isTaken || (link.isConnected() && link.refusalOf?.(topic) !== undefined);
}
