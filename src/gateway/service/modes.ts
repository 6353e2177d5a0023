import { filter, ignoreElements, map, merge, mergeMap, type Observable, tap } from 'rxjs';
import type { Output } from '../../pipeline/pipeline.ts';
import { profileOf } from '../../pipeline/plan.ts';
import { ofType } from '../../pipeline/stages.ts';
import type { Task } from '../../pipeline/task.ts';
import { encode } from '../../protocol/encoding.ts';
import type { ModeMessage } from '../../protocol/messages.ts';
import { type TaskAddress, topicOf } from '../../protocol/topics.ts';
import type { Link } from '../link.ts';

/**
 * Tells devices their profile's mode. The message can only be lost with a connection, and whichever side comes back
 * makes up for it: the device with a hello, and the gateway by telling everyone.
 */
export function tellModes(
  task: Task,
  outputs$: Observable<Output>,
  address: TaskAddress,
  link: Link,
): Observable<never> {
  const greeted$ = outputs$.pipe(
    ofType('reported'),
    filter(({ report }) => report.route === 'up/hello'),
    map(({ device }) => device),
  );
  const online$ = link.connected$.pipe(mergeMap(() => task.devices.all().filter(({ shadow }) => shadow.online)));
  return merge(greeted$, online$).pipe(
    tap((device) => {
      const quiet = profileOf(task.plan, device.shadow)?.quiet;
      const message: ModeMessage = quiet ? { mode: 'quiet', ...quiet } : { mode: 'stream' };
      link.send(topicOf(address, 'down/mode', device.name), encode(message, device.encoding));
    }),
    ignoreElements(),
  );
}
