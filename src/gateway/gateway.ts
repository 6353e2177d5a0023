import type { MqttClient } from 'mqtt';
import { asyncScheduler, map, type Observable, type SchedulerLike, Subject } from 'rxjs';
import { ofType } from '../pipeline/stages.ts';
import type { CommandMessage, Outcome, ReplyMessage } from '../protocol/commands.ts';
import type { ReloadReport } from '../protocol/reload.ts';
import { dashboardLink, leaveAddress, onLoopback } from './api/address.ts';
import { createRoutes, findTask, type TaskPort } from './api/routes.ts';
import { JobThread } from './compaction/job-thread.ts';
import { resolveConfig, type Settings } from './config/config.ts';
import type { GatewayConfig } from './config/schema.ts';
import { Lifetime } from './lifetime.ts';
import { type Logger, SILENT } from './link.ts';
import type { Addresses, Ports } from './network/network.ts';
import { type ReadSettings, Reloader } from './reloader.ts';
import type { GatewayRelease } from './service/releases.ts';
import type { Announcement, GatewayPrediction, GatewayStatus } from './service/service.ts';
import { assembleSingle } from './single.ts';
import { toHex } from './state/keys.ts';

export interface GatewayOptions {
  config: GatewayConfig;
  /** The folder that the gateway resumes from. Without one, what it learns is gone when it closes. */
  state?: string;
  /** Your own mqtt.js client, in place of a broker of the gateway's. It is left open. */
  client?: MqttClient;
  /** Such as pino's. By default nothing is logged. */
  logger?: Logger;
  /** An RxJS scheduler that stamps the log and times the releases. With a virtual one, a seed repeats a whole run. */
  clock?: SchedulerLike;
}

export interface Gateway {
  readonly addresses: Addresses;
  /** What the HTTP API asks for, as a bearer token. */
  readonly operatorToken: string;
  /** A link that signs in to the dashboard, and is as secret as the token. Absent without an HTTP port. */
  readonly dashboard: string | undefined;
  /** The Ed25519 key that verifies its releases, in hex. */
  readonly publicKey: string;
  readonly predictions$: Observable<GatewayPrediction>;
  readonly releases$: Observable<GatewayRelease>;
  /** Each task's status whenever it changes. */
  readonly status$: Observable<GatewayStatus>;
  /** Resolves when the gateway has closed, and rejects when a fault, such as a full disk, closed it. */
  readonly closed: Promise<void>;
  /** Gives an operator's command. Resolves with what it did, and rejects with the reason when it is refused. */
  command(task: string, command: CommandMessage): Promise<Outcome>;
  /**
   * Changes to this configuration while devices stay connected. Resolves with what was added, changed and removed. When
   * it rejects, with the reason, the gateway goes on as before.
   */
  reload(config: GatewayConfig): Promise<ReloadReport>;
  /** Finishes the messages that were acknowledged, saves the state, and lets go of every port and file. */
  close(): Promise<void>;
}

interface StartOptions extends Omit<GatewayOptions, 'config'> {
  /** Reads the configuration again, from wherever it came. */
  reread?: ReadSettings;
}

/** A gateway that may know where its configuration is. */
export interface StartedGateway extends Gateway {
  /** Reloads from there. */
  reread(): Promise<ReloadReport>;
}

function withoutFile(): never {
  throw new Error('this gateway has no configuration file to read again: its tasks come from the program that runs it');
}

export async function createGateway({ config, ...options }: GatewayOptions): Promise<Gateway> {
  const { reread: _, ...gateway } = await startGateway(resolveConfig(config), options);
  return gateway;
}

export async function startGateway(settings: Settings, options: StartOptions): Promise<StartedGateway> {
  const lifetime = new Lifetime();
  try {
    return await assemble(settings, options, lifetime);
  } catch (error) {
    await lifetime.end();
    throw error;
  }
}

async function assemble(
  settings: Settings,
  { logger = SILENT, clock = asyncScheduler, reread: read = withoutFile, ...options }: StartOptions,
  lifetime: Lifetime,
): Promise<StartedGateway> {
  const announcements$ = new Subject<Announcement>();
  const [compactor, sweeper] = [new JobThread(), new JobThread()];
  lifetime.onEnd(() => announcements$.complete());
  lifetime.onEnd(() => Promise.all([compactor.close(), sweeper.close()]));
  const announce = (news: Announcement): void => announcements$.next(news);
  const context = { ...options, lifetime, logger, clock, compactor, sweeper, announce };
  // A single gateway never loads the NATS client.
  const assembly = settings.nats
    ? await (await import('./cluster/worker.ts')).assembleWorker(settings, settings.nats, context)
    : await assembleSingle(settings, context);

  const { folder, signer, start } = assembly;
  const tasks = (): TaskPort[] => assembly.tasks;
  const reloader = new Reloader(assembly, logger);
  const reread = (): Promise<ReloadReport> => reloader.reload(read);
  const publicKey = toHex(signer.publicKey);
  let ports: Ports | undefined;
  ports = await start(
    createRoutes({ tasks, reload: reread, publicKey, logger, prefix: settings.prefix, opened: () => ports }),
  );
  lifetime.onEnd(() => reloader.close());
  const { addresses, operatorToken, operatorUrl } = ports;
  const localUrl = operatorUrl && onLoopback(operatorUrl);
  if (localUrl) lifetime.onEnd(await leaveAddress(folder, localUrl));

  const content = <T>({ value }: { value: T }): T => value;
  return {
    addresses,
    operatorToken,
    dashboard: localUrl && dashboardLink(localUrl, operatorToken),
    publicKey,
    predictions$: announcements$.pipe(ofType('prediction'), map(content)),
    releases$: announcements$.pipe(ofType('release'), map(content)),
    status$: announcements$.pipe(ofType('status'), map(content)),
    closed: lifetime.ended,
    async command(task, command) {
      const init = { method: 'POST', body: JSON.stringify(command) };
      const response = await findTask(tasks(), task).fetch(
        new Request(`http://gateway/api/tasks/${task}/commands`, init),
      );
      const reply = (await response.json()) as ReplyMessage;
      if ('error' in reply) throw new Error(reply.error);
      return reply;
    },
    reload: (config) => reloader.reload(() => resolveConfig(config)),
    reread,
    close: () => lifetime.end(),
  };
}
