import {
  concatMap,
  debounce,
  filter,
  groupBy,
  map,
  merge,
  mergeAll,
  mergeMap,
  type Observable,
  Subject,
  tap,
  timer,
} from 'rxjs';
import { recordOf, type SharedRelease } from '../../fleet/releases.ts';
import { ofType } from '../../pipeline/stages.ts';
import type { Move } from '../../protocol/commands.ts';
import type { Warning } from '../../protocol/status.ts';
import { type TaskAddress, topicOf } from '../../protocol/topics.ts';
import type { Link, Logger } from '../link.ts';
import type { ServedTask } from './served-task.ts';

export interface GatewayRelease {
  task: string;
  profile: string;
  number: number;
  bytes: Uint8Array;
  /** Mean per-class recall on held-out blocks of time. */
  score: number | null;
  reason: string;
}

const LOG_WORDS = { waiting: 'a release waits', canary: 'released to canaries', current: 'released' };

/** The wait before a release is offered to the broker again, which doubles with each refusal. */
const RETRY_MS = { first: 1000, max: 30_000 };

/** A profile whose current release the broker does not have. */
interface Setback {
  number: number;
  cause: string;
  count: number;
}

/**
 * Keeps each profile's current release retained on the broker, and logs and gives each new one once it is there. While
 * the broker refuses one there is a warning.
 */
export function publishReleases(
  served: ServedTask,
  { address, link, logger }: { address: TaskAddress; link: Link; logger: Logger },
): Observable<GatewayRelease> {
  const { plan, releases } = served.task;
  const setbacks = new Map<string, Setback>();
  /** The latest release of each profile that has yet to reach the broker. */
  const untold = new Map<string, GatewayRelease>();
  const refused$ = new Subject<{ profile: string; count: number }>();

  function log({ profile, number, stage, reason }: Move): void {
    const facts = { task: plan.name, profile, number, reason };
    if (stage === 'rolledBack') logger.warn(facts, 'rolled back');
    else logger.info(facts, LOG_WORDS[stage]);
  }

  function describe(profile: string): GatewayRelease {
    const release = recordOf(releases, profile)?.release as SharedRelease;
    const { number, score, reason } = release;
    return { task: plan.name, profile, number, score, reason, bytes: new Uint8Array(served.signed(release)) };
  }

  // The release is looked up when its turn comes, so that the broker is never left with an older one.
  async function retain({ profile, news }: { profile: string; news?: GatewayRelease }): Promise<GatewayRelease[]> {
    if (news) untold.set(profile, news);
    const release = recordOf(releases, profile)?.release;
    if (!release) return [];
    const topic = topicOf(address, 'models', profile);
    if (!(await link.retain(topic, served.signed(release)))) {
      const cause = link.refusalOf?.(topic) ?? setbacks.get(profile)?.cause;
      // Without a cause there was no connection, and the next one brings another try.
      if (cause === undefined) return [];
      const count = (setbacks.get(profile)?.count ?? 0) + 1;
      setbacks.set(profile, { number: release.number, cause, count });
      refused$.next({ profile, count });
      return [];
    }
    served.retained.set(profile, release.number);
    setbacks.delete(profile);
    const told = untold.get(profile);
    untold.delete(profile);
    if (told) log({ ...told, stage: 'current' });
    return told ? [told] : [];
  }

  const made$ = served.outputs$.pipe(
    ofType('moved'),
    tap((move) => move.stage !== 'current' && log(move)),
    filter(({ stage }) => stage === 'current'),
    map(({ profile }) => ({ profile, news: describe(profile) })),
  );
  const again$ = link.connected$.pipe(
    mergeMap(() => plan.profiles.map(({ name }) => ({ profile: name }))),
    // A broker that hangs up on a release would otherwise do so on every connection, and take no samples.
    filter(({ profile }) => (setbacks.get(profile)?.count ?? 0) < 2),
  );
  const retries$ = refused$.pipe(
    groupBy(({ profile }) => profile),
    mergeMap(debounce(({ count }) => timer(Math.min(RETRY_MS.first * 2 ** (count - 1), RETRY_MS.max)))),
    filter(({ profile }) => setbacks.has(profile)),
  );
  return merge(
    served.warnOf(() => [...setbacks].map(([profile, setback]) => warningOf(address, profile, setback))),
    merge(retries$, made$, again$).pipe(concatMap(retain), mergeAll()),
  );
}

function warningOf(address: TaskAddress, profile: string, { number, cause, count }: Setback): Warning {
  const topic = topicOf(address, 'models', profile);
  const message = `the broker has not taken release ${number} on ${topic}, so devices do not get it: ${cause}. The gateway keeps trying`;
  return { code: 'release-refused', message, profile, count };
}
