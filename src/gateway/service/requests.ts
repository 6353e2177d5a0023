import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  concatMap,
  distinctUntilChanged,
  exhaustMap,
  ignoreElements,
  type Observable,
  switchMap,
  type TimestampProvider,
  timer,
} from 'rxjs';
import type { Ingest } from '../../pipeline/ingest/ingest.ts';
import { listWanted } from '../../pipeline/ingest/wanted.ts';
import { encode } from '../../protocol/encoding.ts';
import type { WantedMessage } from '../../protocol/messages.ts';
import { type TaskAddress, topicOf } from '../../protocol/topics.ts';
import type { Link } from '../link.ts';

const POLL_MS = 500;
/** An answer renews the list at once. More windows, and the expiry of old ones, renew it this often. */
const RENEWAL_MS = 5000;
/** After a list that took long to make, the next waits this many times as long, so that ingestion keeps the thread. */
const REST_FACTOR = 50;

/** Gives a way to ask which windows the task most wants labelled, however often. */
export function trackWanted(ingest: Ingest, clock: TimestampProvider): () => Promise<WantedMessage> {
  let latest: { message: WantedMessage; learned: number; atMs: number; restMs: number } | undefined;
  let renewing: Promise<WantedMessage> | undefined;

  async function renew(): Promise<WantedMessage> {
    const [{ learned }, atMs] = [ingest.predictor, performance.now()];
    const listing = listWanted(ingest, clock.now());
    for (let workMs = 0; ; await nextTurn()) {
      const startMs = performance.now();
      const { done, value: message } = listing.next();
      workMs += performance.now() - startMs;
      if (!done) continue;
      latest = { message, learned, atMs, restMs: REST_FACTOR * workMs };
      return message;
    }
  }

  return async () => {
    if (latest) {
      const isSettled = ingest.predictor.learned === latest.learned && latest.message.windows.length > 0;
      if (performance.now() - latest.atMs < Math.max(latest.restMs, isSettled ? RENEWAL_MS : 0)) return latest.message;
    }
    renewing ??= renew().finally(() => {
      renewing = undefined;
    });
    return renewing;
  };
}

/** Keeps that list retained. */
export function askForLabels(
  current: () => Promise<WantedMessage>,
  address: TaskAddress,
  link: Link,
): Observable<never> {
  return link.connected$.pipe(
    switchMap(() =>
      timer(0, POLL_MS).pipe(exhaustMap(current), distinctUntilChanged<WantedMessage>(isDeepStrictEqual)),
    ),
    concatMap((message) => link.retain(topicOf(address, 'wanted'), encode(message, 'json'))),
    ignoreElements(),
  );
}
