// A running gateway, as a command reaches it through the HTTP API.
import { Command } from 'commander';
import { readOperatorToken } from '../gateway/access/operator-token.ts';
import { readAddress } from '../gateway/api/address.ts';
import type { GatewayReport } from '../protocol/api.ts';
import type { CommandMessage, Outcome } from '../protocol/commands.ts';

export interface OperatorFlags {
  state: string;
  url?: string;
}

export interface TaskFlags extends OperatorFlags {
  task?: string;
}

/** A path under `/api`. With a body it is a POST. */
export type Request = <T>(path: string, body?: object) => Promise<T>;

export interface RemoteOperator {
  get<T>(path: string): Promise<T>;
  post<T>(path: string, body: object): Promise<T>;
  command(command: CommandMessage): Promise<Outcome>;
}

const TIMEOUT_SECONDS = 60;

export function withOperatorFlags(command: Command): Command {
  return command
    .option('--state <folder>', "the gateway's state folder, which holds its address and token", 'whittle-state')
    .option('--url <url>', "the gateway's HTTP address, with its token in WHITTLE_TOKEN");
}

export function taskCommand(name: string, description: string): Command {
  const command = new Command(name).description(description);
  return withOperatorFlags(command.option('--task <name>', "the gateway's task (default: its only one)"));
}

export async function reachTask(flags: TaskFlags): Promise<RemoteOperator> {
  const request = await reachGateway(flags);
  const names = flags.task === undefined ? Object.keys((await request<GatewayReport>('/status')).tasks) : [flags.task];
  if (names.length > 1) throw new Error(`give --task: the gateway has ${names.join(', ')}`);
  const root = `/tasks/${encodeURIComponent(names[0])}`;
  return {
    get: (path) => request(root + path),
    post: (path, body) => request(root + path, body),
    command: (command) => request(`${root}/commands`, command),
  };
}

export async function findGateway({ state, url: given }: OperatorFlags): Promise<{ url: string; token: string }> {
  if (given !== undefined && !/^https?:\/\/[^/@]+\/?$/.test(given)) {
    throw new Error('--url must be an address such as http://127.0.0.1:8080');
  }
  const url = given ?? (await readAddress(state));
  if (!url) throw new Error(`no gateway is running on ${state}: start "whittle serve", or give --state or --url`);
  const token = process.env.WHITTLE_TOKEN || (await readOperatorToken(state));
  if (!token) throw new Error(`${state} holds no operator token: give --state, or set WHITTLE_TOKEN`);
  return { url, token };
}

export async function reachGateway(flags: OperatorFlags): Promise<Request> {
  const { url, token } = await findGateway(flags);
  return async <T>(path: string, body?: object): Promise<T> => {
    const response = await fetch(new URL(`/api${path}`, url), {
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    }).catch((error) => Promise.reject(new Error(`no gateway answers at ${url}: ${(error.cause ?? error).message}`)));
    const answer = (await response.json().catch(() => undefined)) as (T & { error?: string }) | undefined;
    if (response.ok && answer) return answer;
    if (response.status === 401)
      throw new Error(`${url} refused the token: it is in its state folder, as operator-token`);
    throw new Error(answer?.error ?? `${url} answered with status ${response.status}, and not as a gateway does`);
  };
}

/** A gateway that was killed leaves its address behind. */
export async function reachIfRunning(flags: TaskFlags): Promise<RemoteOperator | undefined> {
  const isRunning =
    flags.url !== undefined ||
    (await reachGateway(flags)
      .then((request) => request('/status'))
      .then(
        () => true,
        () => false,
      ));
  return isRunning ? reachTask(flags) : undefined;
}
