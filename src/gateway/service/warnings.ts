// The way out for a task's warnings: the log, and the device that one names.
import { defer, filter, ignoreElements, map, merge, mergeMap, type Observable, tap } from 'rxjs';
import type { Devices } from '../../pipeline/ingest/devices.ts';
import { encode } from '../../protocol/encoding.ts';
import type { ErrorMessage } from '../../protocol/messages.ts';
import type { Warning } from '../../protocol/status.ts';
import { isName, type TaskAddress, topicOf } from '../../protocol/topics.ts';
import type { Link, Logger } from '../link.ts';
import { ERRORS_PER_SECOND, limitRate } from './limit-rate.ts';

/** Takes each list of the task's warnings, and tells of those that are new. It subscribes twice. */
export function tellWarnings(
  lists$: Observable<Warning[]>,
  devices: Pick<Devices, 'get'>,
  { address, link, logger }: { address: TaskAddress; link: Pick<Link, 'send' | 'isConnected'>; logger: Logger },
): Observable<never> {
  const logged$ = newAmong(lists$).pipe(
    tap(({ message, ...facts }) => logger.warn({ task: address.task, ...facts }, message)),
  );
  // One that appears while the broker is away is still new to its device when the broker is back.
  const sent$ = newAmong(lists$.pipe(filter(() => link.isConnected()))).pipe(
    map(({ device = '', code, message }) => ({ device, code, message })),
    filter(({ device }) => isName(device)),
    limitRate(({ device }) => device, ERRORS_PER_SECOND),
    tap(({ device, code, message }) => {
      const error: ErrorMessage = { reason: 'value', error: message, route: 'samples', code };
      link.send(topicOf(address, 'errors', device), encode(error, devices.get(device)?.encoding ?? 'json'));
    }),
  );
  return merge(logged$, sent$).pipe(ignoreElements());
}

/** A warning stays the same one while its count and its wording change. */
function newAmong(lists$: Observable<Warning[]>): Observable<Warning> {
  const keyOf = (warning: Warning): string =>
    JSON.stringify([warning.code, warning.device, warning.class, warning.profile]);
  return defer(() => {
    let known = new Set<string>();
    return lists$.pipe(
      mergeMap((warnings) => {
        const before = known;
        known = new Set(warnings.map(keyOf));
        return warnings.filter((warning) => !before.has(keyOf(warning)));
      }),
    );
  });
}
