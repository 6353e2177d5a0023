// Any worker answers the HTTP API, by asking the one that has the assignment.
import type { Msg, NatsConnection } from '@nats-io/transport-node';
import { HTTPException } from 'hono/http-exception';
import { Observable } from 'rxjs';
import type { Publication } from '../../pipeline/ingest/history/outbox.ts';
import type { Ingest } from '../../pipeline/ingest/ingest.ts';
import { RECORDING_VIEWS, type RecordingViews } from '../../pipeline/ingest/recordings/views.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import { quote } from '../../protocol/refusal.ts';
import type { StatusMessage } from '../../protocol/status.ts';
import { packValue, unpackValue } from '../../store/table.ts';
import type { RecentActivity } from '../api/recent-activity.ts';
import type { TaskPort } from '../api/routes.ts';
import type { Publisher } from '../service/occurrences.ts';
import type { Cluster } from './connection.ts';
import type { Assignment } from './names.ts';

interface Question {
  method: string;
  url: string;
  body: Uint8Array<ArrayBuffer>;
}

interface Answer {
  status: number;
  headers: [string, string][];
  body: Uint8Array<ArrayBuffer>;
}

const TIMEOUT_MS = { GET: 5000, POST: 60_000, signal: 1000, publish: 10_000 };
const SIGNAL_PATH = /\/devices\/([^/]+)\/signal$/;

export function remoteTask({ nats, names }: Cluster, plan: TaskPlan): TaskPort {
  const { name } = plan;

  async function askLearner(request: Request): Promise<Response> {
    const { method, url } = request;
    const question: Question = { method, url, body: new Uint8Array(await request.arrayBuffer()) };
    const timeout = method === 'GET' ? TIMEOUT_MS.GET : TIMEOUT_MS.POST;
    const { data } = await nats.request(names.api(name, 'learner'), packValue(question), { timeout }).catch(() => {
      throw new HTTPException(503, {
        message: `the learner of task "${name}" does not answer: it may be moving to another worker`,
      });
    });
    const { body, ...answer } = unpackValue<Answer>(data);
    return new Response(body, answer);
  }

  /** Every partition is asked, and the one that knows the device answers. */
  async function askPartitions(device: string, after: number): Promise<Response> {
    const question = packValue([device, after]);
    const answer = await nats
      .request(names.api(name, 'partitions'), question, { timeout: TIMEOUT_MS.signal })
      .catch(() => {
        throw new HTTPException(404, { message: `the task knows no device ${quote(device)}` });
      });
    return Response.json(unpackValue(answer.data));
  }

  return {
    plan,
    status: async () =>
      (await askLearner(new Request(`http://worker/api/tasks/${name}`))).json() as Promise<StatusMessage>,
    fetch(request) {
      const { pathname, searchParams } = new URL(request.url);
      if (pathname.endsWith('/recordings/export')) {
        throw new HTTPException(501, { message: 'a cluster sends no ZIP file: use "whittle recordings export"' });
      }
      const device = pathname.match(SIGNAL_PATH)?.[1];
      return device
        ? askPartitions(device.replace(/%3A/gi, ':'), Number(searchParams.get('after')) || 0)
        : askLearner(request);
    },
  };
}

export function answerRequests(
  { nats, names }: Cluster,
  task: string,
  routes: Pick<TaskPort, 'fetch'>,
): Observable<never> {
  return answer<Question>(nats, names.api(task, 'learner'), async ({ url, method, body }): Promise<Answer> => {
    const response = await routes.fetch(new Request(url, { method, body: body.length > 0 ? body : undefined }));
    return {
      status: response.status,
      headers: [...response.headers],
      body: new Uint8Array(await response.arrayBuffer()),
    };
  });
}

export function answerSignals(
  { nats, names }: Cluster,
  { plan, devices }: Ingest,
  { signals }: RecentActivity,
): Observable<never> {
  return answer<[string, number]>(nats, names.api(plan.name, 'partitions'), async ([name, after]) => {
    const device = devices.get(name);
    return device && signals.read(device, after);
  });
}

export async function askView(
  { nats, names }: Cluster,
  assignment: Assignment,
  name: keyof RecordingViews,
  query: object,
): Promise<unknown> {
  const { data } = await nats
    .request(names.views(assignment), packValue([name, query]), { timeout: TIMEOUT_MS.GET })
    .catch(() => {
      throw new HTTPException(503, {
        message: `partition ${assignment.partition} does not answer: it may be moving to another worker`,
      });
    });
  return unpackValue(data);
}

export function answerViews({ nats, names }: Cluster, assignment: Assignment, ingest: Ingest): Observable<never> {
  return answer<[keyof RecordingViews, never]>(
    nats,
    names.views(assignment),
    async ([name, query]) => RECORDING_VIEWS[name](ingest, query) ?? null,
  );
}

/** Only the learner has an MQTT connection, which QoS 1 and retaining need. */
export function askToPublish({ nats, names }: Cluster, task: string, publication: Publication): Promise<boolean> {
  return nats.request(names.api(task, 'publisher'), packValue(publication), { timeout: TIMEOUT_MS.publish }).then(
    ({ data }) => unpackValue<boolean>(data),
    () => false,
  );
}

export function answerPublications(
  { nats, names }: Cluster,
  task: string,
  publish: Publisher['publish'],
): Observable<never> {
  return answer(nats, names.api(task, 'publisher'), publish);
}

/** Undefined is no answer. So is a failure, which the one who asked sees as silence. */
function answer<Asked>(
  nats: NatsConnection,
  subject: string,
  reply: (asked: Asked) => Promise<unknown>,
): Observable<never> {
  async function respond(message: Msg): Promise<void> {
    const value = await reply(unpackValue(message.data));
    if (value !== undefined) message.respond(packValue(value));
  }
  return new Observable(() => {
    const subscription = nats.subscribe(subject, { callback: (_, message) => void respond(message).catch(() => {}) });
    return () => subscription.unsubscribe();
  });
}
