import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { connect } from '@nats-io/transport-node';
import mqtt from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { sendOver } from '../../src/gateway/cluster/link.ts';
import { serverConfig } from '../../src/gateway/cluster/server-config.ts';
import { createGateway } from '../../src/index.ts';
import { scratchFolder } from '../support/command.ts';
import { needsProgram } from '../support/needs.ts';

/** One server with the configuration for several machines, less its way to the others, and a worker that hears all subjects. */
async function guardedServer(context, storage = '') {
  needsProgram(context, 'nats-server');
  const folder = scratchFolder();
  const place = { name: 'a', host: '127.0.0.1', ports: { client: -1, mqtt: -1, route: -1 }, routes: [], folder };
  const config = serverConfig({ ...place, partitions: 1, prefix: 'whittle', isGuarded: true });
  writeFileSync(
    join(folder, 'nats.conf'),
    config.replace(/^cluster \{.*?^\}/ms, '').replace('jetstream {', `jetstream { ${storage}\n`),
  );
  const env = { PATH: `${process.env.PATH}:/usr/sbin`, WHITTLE_WORKER_PASSWORD: 'w', WRIST_7_PASSWORD: 'd' };
  const server = spawn('nats-server', ['-c', join(folder, 'nats.conf')], { env });
  const exited = once(server, 'exit');
  onTestFinished(async () => void (server.kill() && (await exited)));
  let log = '';
  for await (const line of createInterface(server.stderr)) {
    log += `${line}\n`;
    if (line.includes('Server is ready')) break;
  }
  const nats = await connect({
    servers: log.match(/client connections on (\S+)/)[1],
    user: 'worker',
    pass: 'w',
    reconnect: false,
  });
  onTestFinished(() => nats.close());
  const heard = [];
  for (const root of ['whittle', 'whittle-log'])
    nats.subscribe(`${root}.>`, { callback: (_, { subject }) => heard.push(subject) });
  await nats.flush();
  return { nats, heard, natsUrl: `nats://worker:w@${nats.getServer()}`, url: log.match(/mqtt:\/\/\S+/)[0] };
}

test("a device's permissions reach neither the learner's log nor a subject that workers cannot read", async (context) => {
  const { heard, url } = await guardedServer(context);
  const device = await mqtt.connectAsync(url, { username: 'wrist-7', password: 'd', reconnectPeriod: 0 });
  onTestFinished(() => device.endAsync(true));
  device.publish('whittle-log/t/learner/samples/wrist-7', '{}');
  for (const end of ['up/wrist-7/a\tb', 'up/wrist-7/hello', 'samples/wrist-7'])
    device.publish(`whittle/t/${end}`, '{}');
  await expect.poll(() => heard).toEqual(['whittle-log.t.0.up.wrist-7.hello', 'whittle-log.t.0.samples.wrist-7']);
});

test('answering a device whose name fits no subject does not cost the worker its connection', async (context) => {
  const { nats, heard } = await guardedServer(context);
  for (const name of ['x'.repeat(5000), 'a\tb', 'd']) sendOver({ nats })(`whittle/t/errors/${name}`, new Uint8Array(1));
  await expect.poll(() => heard).toEqual(['whittle.t.errors.d']);
});

test('a server without room for the logs is refused with the amount, and smaller logs then fit', async (context) => {
  const { natsUrl } = await guardedServer(context, 'max_file_store: 300MB');
  const config = { tasks: { t: { vector: { size: 4 } } }, nats: natsUrl, http: { port: 0 } };
  await expect(createGateway({ config })).rejects.toThrow(
    /no room .* 2 of 256 MB need 512 MB on each server.*"limits.logMegabytes"/,
  );
  const gateway = await createGateway({ config: { ...config, limits: { logMegabytes: 200 } } });
  await gateway.close();
});
