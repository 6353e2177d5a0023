// What a gateway on its own and a worker of a cluster have in common.
import type { Hono } from 'hono';
import type { MqttClient } from 'mqtt';
import type { SchedulerLike } from 'rxjs';
import type { ReloadReport } from '../protocol/reload.ts';
import type { TaskPort } from './api/routes.ts';
import type { JobThread } from './compaction/job-thread.ts';
import type { Settings } from './config/config.ts';
import type { Lifetime } from './lifetime.ts';
import type { Logger } from './link.ts';
import type { Ports } from './network/network.ts';
import type { Announcement } from './service/service.ts';
import type { Signer } from './state/keys.ts';

/** What either is given. */
export interface GatewayContext {
  state?: string;
  client?: MqttClient;
  lifetime: Lifetime;
  logger: Logger;
  clock: SchedulerLike;
  compactor: JobThread;
  /** Sweeps have a worker thread of their own, so that no release waits for one. */
  sweeper: JobThread;
  announce(news: Announcement): void;
}

/** What either gives, once it has its state. */
export interface Assembly {
  folder: string;
  signer: Signer;
  /** Those that run now. */
  readonly tasks: TaskPort[];
  /** Opens its ports, with these routes on them, and goes to work. */
  start(routes: Hono): Promise<Ports>;
  /** Changes to these settings, or rejects and goes on as before. One at a time, after `start`. A worker has none. */
  reload?(next: Settings): Promise<ReloadReport>;
}
