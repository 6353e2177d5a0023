import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import mqtt from 'mqtt';
import { expect, onTestFinished, type TestContext } from 'vitest';
import { stringify } from 'yaml';
import { createGateway } from '../../src/index.ts';
import { decode } from '../../src/protocol/encoding.ts';
import { COMMAND, scratchFolder } from './command.ts';
import { needsProgram } from './needs.ts';

/** A gateway in this process, on free ports, that closes with the test. */
export async function openGateway(tasks, { state = undefined, clock = undefined, ...config } = {}) {
  const gateway = await createGateway({
    config: { tasks, mqtt: { port: 0 }, http: { port: 0 }, ...config },
    state,
    clock,
  });
  onTestFinished(() => gateway.close());
  return gateway;
}

/** `whittle serve` as a process of its own, once it is ready. */
export function serve(tasks, state: string, ...flags: string[]) {
  const config = join(scratchFolder(), 'whittle.yaml');
  writeFileSync(config, stringify({ tasks }));
  return serveIn(process.cwd(), state, '--config', config, ...flags);
}

/** The same from a folder. Without a configuration there, it serves the built-in task. */
export async function serveIn(cwd: string, state: string, ...flags: string[]) {
  const args = ['serve', '--state', state, '--mqtt-port', '0', '--http-port', '0', ...flags];
  const child = spawn(process.execPath, [COMMAND, ...args], { cwd, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  const stop = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(() => stop('SIGKILL'));
  for await (const line of createInterface(child.stderr)) {
    if (!line.startsWith('{')) throw new Error(line);
    const event = JSON.parse(line);
    if (event.msg !== 'ready') continue;
    // Leaving the loop pauses the stream.
    setImmediate(() => child.stderr.resume());
    return { url: event.mqtt, addresses: event, stop, signal: (name) => child.kill(name), log: () => log };
  }
  throw new Error('the gateway ended before it was ready');
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A real Mosquitto with its default limits, but for these lines. */
export async function startMosquitto(context: TestContext, wantedPort?: number, lines: string[] = []) {
  const program = needsProgram(context, 'mosquitto');
  const port = wantedPort ?? (await freePort());
  const config = join(scratchFolder(), 'mosquitto.conf');
  writeFileSync(
    config,
    `listener ${port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n${lines.join('\n')}\n`,
  );
  const child = spawn(program, ['-c', config], { stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  onTestFinished(stop);
  for await (const line of createInterface(child.stderr)) if (line.endsWith('running')) break;
  child.stderr.resume();
  return { url: `mqtt://127.0.0.1:${port}`, port, stop, signal: (name: NodeJS.Signals) => child.kill(name) };
}

/** A plain MQTT client that sends to one task and keeps everything that the gateway says about it. */
export async function connectPeer(url: string, task: string, prefix = 'whittle') {
  const client = await mqtt.connectAsync(url, { reconnectPeriod: 50, reconnectOnConnackError: true });
  client.on('error', () => {});
  client.stream.setNoDelay?.(true);
  onTestFinished(() => client.endAsync(true));
  const root = `${prefix}/${task}/`;
  const heard: { topic: string; payload: Buffer }[] = [];
  client.on('message', (topic, payload) => heard.push({ topic: topic.slice(root.length), payload }));
  await client.subscribeAsync(
    ['predictions/+', 'events/+', 'changes/+', 'errors/+', 'models/+', 'down/#', 'status'].map(
      (filter) => root + filter,
    ),
  );

  const raw = (topic: string) => heard.filter((message) => message.topic === topic).map(({ payload }) => payload);
  const all = (topic: string) => raw(topic).map(decode);
  const status = () => all('status').at(-1);
  return {
    client,
    raw,
    all,
    status,
    send(topic: string, message: object | string) {
      const payload = message instanceof Uint8Array || typeof message === 'string' ? message : JSON.stringify(message);
      return client.publishAsync(root + topic, Buffer.from(payload), { qos: 1 });
    },
    /** Waits until the status has these values and nothing is pending. */
    async settled(values: object) {
      await expect.poll(status).toMatchObject({ ...values, pending: 0 });
      return status();
    },
  };
}
