import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import mqtt, { type IClientOptions } from 'mqtt';
import { expect, onTestFinished, type TestContext } from 'vitest';
import { issueCredentials } from '../../src/gateway/access/credentials-file.ts';
import { createGateway } from '../../src/index.ts';
import { scratchFolder } from './command.ts';
import { freePort } from './gateway.ts';
import { needsProgram } from './needs.ts';

/** A client that connects once, and keeps all that it hears. Rejects with the broker's refusal. */
export async function visit(url: string, options: IClientOptions = {}) {
  // In MQTT 5, a session is kept only for as long as the client asks.
  const kept = options.clean === false && { properties: { sessionExpiryInterval: 3600 } };
  const client = mqtt.connect(url, { reconnectPeriod: 0, ...kept, ...options });
  onTestFinished(() => client.endAsync(true));
  const heard: { topic: string; text: string }[] = [];
  client.on('message', (topic, payload) => heard.push({ topic, text: `${payload}` }));
  const closed = new Promise<void>((resolve) => client.once('close', resolve));
  const { sessionPresent } = await new Promise<{ sessionPresent: boolean }>((resolve, reject) => {
    client.on('connect', resolve).on('error', reject);
    closed.then(() => reject(new Error('closed')));
  });
  client.stream.setNoDelay?.(true);
  return {
    client,
    heard,
    closed,
    sessionPresent,
    topics: () => heard.map(({ topic }) => topic),
    texts: () => heard.map(({ text }) => text),
    hears: (text: string) => expect.poll(() => heard.some((message) => message.text === text)).toBe(true),
    send: (topic: string, payload: string | Buffer = '', more = {}) =>
      client.publishAsync(topic, payload, { qos: 1, ...more }),
    /** Whether the broker granted it. */
    subscribe: (filter: string, qos: 0 | 1 | 2 = 1) =>
      client.subscribeAsync(filter, { qos }).then(
        () => true,
        () => false,
      ),
  };
}

/** A gateway in this process whose state folder has a credential for each name in `roles`. It keeps its log. */
export async function openGuarded(tasks, roles = {}, config = {}) {
  const state = scratchFolder();
  const secrets: Record<string, string> = {};
  for (const [name, role] of Object.entries(roles)) {
    secrets[name] = (await issueCredentials(state, [name], { role }))[0].secret;
  }
  const log: object[] = [];
  const write = (fields, msg) => log.push({ ...fields, msg });
  const gateway = await createGateway({
    config: { tasks, mqtt: { port: 0 }, http: { port: 0 }, ...config },
    state,
    logger: { info: write, warn: write, error: write },
  });
  onTestFinished(() => gateway.close());
  let status = {};
  gateway.status$.subscribe((latest) => {
    status = latest;
  });
  const url = gateway.addresses.mqtt;
  return {
    gateway,
    state,
    secrets,
    log,
    url,
    counts: (values: object) => expect.poll(() => status).toMatchObject(values),
    as: (name: string, options: IClientOptions = {}) =>
      visit(url, { username: name, password: secrets[name], ...options }),
  };
}

/** A real Mosquitto with these lines for its one listener. Gives its port. */
export async function startMosquittoWith(context: TestContext, lines: string[]) {
  const program = needsProgram(context, 'mosquitto');
  const port = await freePort();
  const config = join(scratchFolder(), 'mosquitto.conf');
  const start = [`user ${userInfo().username}`, 'set_tcp_nodelay true', `listener ${port} 127.0.0.1`];
  writeFileSync(config, `${[...start, ...lines].join('\n')}\n`);
  const child = spawn(program, ['-c', config], { stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  for await (const line of createInterface(child.stderr)) if (line.endsWith('running')) break;
  child.stderr.resume();
  return port;
}
