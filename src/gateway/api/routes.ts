// The HTTP API, described in docs/protocol.md. The server in front of it checks the token.

import type { Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { TaskPlan } from '../../pipeline/plan.ts';
import { windowMsOf } from '../../pipeline/plan.ts';
import type { GatewayReport } from '../../protocol/api.ts';
import { quote } from '../../protocol/refusal.ts';
import type { ReloadReport } from '../../protocol/reload.ts';
import type { StatusMessage } from '../../protocol/status.ts';
import { VERSION } from '../../version.ts';
import type { Logger } from '../link.ts';
import type { Ports } from '../network/network.ts';
import { pageRoutes } from './pages.ts';
import { pairingRoutes, phoneSignalOf } from './pairing.ts';
import { explainingFailures, notFound } from './requests.ts';

/** A task as the API reaches it: in this process, or on whichever worker has it. */
export interface TaskPort {
  plan: TaskPlan;
  status(): Promise<StatusMessage>;
  /** Answers a request under `/api/tasks/<task>`. */
  fetch(request: Request): Response | Promise<Response>;
}

export interface ApiOptions {
  /** Those that run now. */
  tasks(): TaskPort[];
  /** Reads the configuration again, and changes to it. */
  reload(): Promise<ReloadReport>;
  publicKey: string;
  prefix: string;
  /** Undefined while the gateway starts. */
  opened(): Ports | undefined;
  logger: Logger;
}

const BODY_BYTES_MAX = 64 * 1024;

export function createRoutes({ tasks, reload, publicKey, prefix, opened, logger }: ApiOptions): Hono {
  function ports(): Ports {
    const open = opened();
    if (!open) throw new HTTPException(503, { message: 'the gateway is starting' });
    return open;
  }
  const taskOf = ({ req }: Context): TaskPort => findTask(tasks(), req.param('task') ?? '');
  const statuses = () =>
    tasks().map(async (task): Promise<[string, StatusMessage]> => [task.plan.name, await task.status()]);
  const phoneTasks = (): string[] => tasks().flatMap(({ plan }) => (phoneSignalOf(plan) ? plan.name : []));
  const { inviting, joining } = pairingRoutes({
    ports,
    planOf: (context) => taskOf(context).plan,
    prefix,
    publicKey,
    logger,
  });
  const tooLarge = (): never => {
    throw new HTTPException(413, { message: `a request holds at most ${BODY_BYTES_MAX} bytes` });
  };

  return explainingFailures(logger)
    .use(bodyLimit({ maxSize: BODY_BYTES_MAX, onError: tooLarge }))
    .get('/healthz', (context) => (ports().isConnected() ? context.text('ok\n') : context.text('no broker\n', 503)))
    .get('/metrics', async (context) => {
      const { METRICS_TYPE, metricsOf } = await import('./metrics.ts');
      const known = (await Promise.allSettled(statuses())).flatMap((each) =>
        each.status === 'fulfilled' ? [each.value] : [],
      );
      return context.body(await metricsOf(known, ports()), 200, { 'content-type': METRICS_TYPE });
    })
    .get('/api/status', async (context) =>
      context.json<GatewayReport>({
        version: VERSION,
        publicKey,
        prefix,
        phoneTasks: phoneTasks(),
        windowMs: Object.fromEntries(tasks().map(({ plan }) => [plan.name, windowMsOf(plan.space)])),
        tasks: Object.fromEntries(await Promise.all(statuses())),
      }),
    )
    .post('/api/reload', async (context) => {
      ports();
      return context.json(await reload().catch(refuseReload));
    })
    .route('/api/tasks/:task/pairings', inviting)
    .all('/api/tasks/:task/*', (context) => taskOf(context).fetch(context.req.raw))
    .route('/pair', joining)
    .route('/', pageRoutes());
}

function refuseReload(error: Error): never {
  throw error.name === 'AbortError' ? error : new HTTPException(400, { message: error.message });
}

export function findTask(tasks: TaskPort[], name: string): TaskPort {
  const found = tasks.find(({ plan }) => plan.name === name);
  if (!found) throw notFound(`there is no task ${quote(name)}, only ${tasks.map(({ plan }) => plan.name).join(', ')}`);
  return found;
}
