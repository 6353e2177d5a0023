import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import mqtt from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { createGateway } from '../../src/index.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { connectPeer, openGateway, serveIn, startMosquitto } from '../support/gateway.ts';

const PORTS = { mqtt: { port: 0 }, http: { port: 0 } };
const task = (more = {}) => ({ vector: { size: 2 }, releases: { intervalSeconds: 0 }, ...more });
const example = (seq: number) => ({
  seq,
  t: 1000 * seq,
  features: [seq % 2, seq / 1000],
  label: seq % 2 ? 'odd' : 'even',
});
const teach = (peer, from: number, to: number) =>
  Promise.all(Array.from({ length: to - from }, (_, at) => peer.send('samples/d', example(from + at))));

for (const broker of ['embedded', 'outside']) {
  test(`tasks come, change and go under a device that keeps sending, on the ${broker} broker`, async (context) => {
    const outside = broker === 'outside' ? { broker: (await startMosquitto(context)).url } : {};
    const gateway = await openGateway({ a: task(), b: task() }, outside);
    const reload = (tasks) => gateway.reload({ ...PORTS, ...outside, tasks });
    const url = outside.broker ?? gateway.addresses.mqtt;
    const [a, b, c] = await Promise.all(['a', 'b', 'c'].map((name) => connectPeer(url, name)));
    let [sent, drops, isSending] = [0, 0, true];
    a.client.on('close', () => drops++);
    await a.send('samples/gone', example(0));
    await teach(b, 0, 10);
    await b.settled({ accepted: 10 });
    const sending = (async () => {
      while (isSending || sent < 60) await a.send('samples/d', example(sent++));
    })();

    const sources = [{ topic: 'meters/+device', format: 'json', channels: { f1: 'u', f2: 'v' } }];
    const changed = task({ sources, profiles: { default: {}, tiny: { features: 1 } } });
    const reloads = [reload({ a: changed, c: task() }), reload({ a: changed, c: task() })];
    const command = gateway.command('a', { command: 'forget', device: 'gone' });
    expect(await Promise.all(reloads)).toEqual([
      {
        added: ['c'],
        changed: [{ task: 'a', keys: ['sources'], profiles: { added: ['tiny'], changed: [], removed: [] } }],
        removed: ['b'],
        settings: [],
      },
      { added: [], changed: [], removed: [], settings: [] },
    ]);
    await command;
    await expect.poll(b.status).toMatchObject({ online: false });
    await expect(gateway.command('b', { command: 'resume' })).rejects.toThrow('there is no task "b", only a, c');
    await teach(c, 0, 4);
    await c.settled({ accepted: 4 });

    await reload({ a: changed, b: task() });
    isSending = false;
    await sending;
    await b.settled({ online: true, accepted: 10 });
    await a.client.publishAsync('meters/m', '{"u":1,"v":2}', { qos: 1 });
    await a.settled({ accepted: sent + 2 });
    await expect.poll(() => a.raw('models/tiny').length).toBeGreaterThan(0);
    expect(drops).toBe(0);
  });
}

test("an added task is served through the caller's own client", async (context) => {
  const { url } = await startMosquitto(context);
  const client = await mqtt.connectAsync(url);
  onTestFinished(() => client.endAsync(true));
  const gateway = await createGateway({ config: { tasks: { a: task() } }, client });
  onTestFinished(() => gateway.close());
  await gateway.reload({ tasks: { b: task() } });
  const b = await connectPeer(url, 'b');
  await teach(b, 0, 4);
  await b.settled({ accepted: 4 });
});

test('a configuration that cannot be applied changes nothing, and says why', async () => {
  const folder = scratchFolder();
  const file = join(folder, 'first.csv');
  writeFileSync(file, 'u,v,label\n0,1,even\n1,0,odd\n');
  const tasks = { a: task(), warm: task({ start: { recordings: file, label: 'label' } }) };
  const gateway = await openGateway(tasks, { state: join(folder, 'state') });
  const a = await connectPeer(gateway.addresses.mqtt, 'a');
  await teach(a, 0, 10);
  const { learned } = await a.settled({ accepted: 10 });
  rmSync(file);

  const emptying = { a: task({ vector: { names: ['p', 'q', 'r'] } }), cold: tasks.warm };
  await expect(gateway.reload({ ...PORTS, tasks: emptying })).rejects.toThrow(/^tasks.cold.start: .*first.csv/);
  await expect(gateway.reload({ ...PORTS, tasks: { a: task({ sed: 1 }) } })).rejects.toThrow(/tasks.a.*sed/);
  await expect(gateway.reload({ ...PORTS, prefix: 'p', mqtt: { port: 1 }, tasks: emptying })).rejects.toThrow(
    '"prefix", "mqtt.port" cannot change while the gateway runs',
  );
  // This shows only once the tasks have stopped: the backup has nowhere to go.
  writeFileSync(join(folder, 'state/before-changes'), '');
  await expect(gateway.reload({ ...PORTS, tasks: { a: emptying.a } })).rejects.toThrow('before-changes');
  await a.settled({ learned });
  // A task that has learned needs its files no longer.
  expect(await gateway.reload({ ...PORTS, tasks, limits: { queuedMessages: 500 } })).toMatchObject({
    settings: ['limits.queuedMessages'],
  });
  await teach(a, 10, 12);
  await a.settled({ accepted: 12 });

  const last = gateway.reload({ ...PORTS, tasks }).catch(() => {});
  await Promise.all([gateway.close(), gateway.closed, last]);
  await expect(gateway.reload({ ...PORTS, tasks })).rejects.toThrow('the gateway is closing');
});

test('the command and SIGHUP read the file again, and flags keep holding', async () => {
  const folder = scratchFolder();
  const state = join(folder, 'state');
  const write = (tasks) => writeFileSync(join(folder, 'whittle.yaml'), stringify({ mqtt: { port: 1 }, tasks }));
  const { url, signal, log, stop } = await serveIn(folder, state);
  signal('SIGHUP');
  await expect.poll(log).toMatch(/runs the built-in task.*refused to reload/);

  write({ a: task() });
  expect(await whittle('reload', '--state', state)).toEqual({
    code: 0,
    stdout: 'Added task a\nRemoved task har. Its state is kept\n',
    stderr: '',
  });
  write({ a: task({ smoothing: 0 }) });
  expect(await whittle('reload', '--state', state)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^whittle: whittle.yaml: tasks.a.smoothing: /),
  });
  write({ a: task(), b: task() });
  signal('SIGHUP');
  await (await connectPeer(url, 'b')).settled({ online: true });
  await expect.poll(log).toMatch(/"added":\["b"\].*"reloaded"/);
  expect(await stop('SIGTERM')).toBe(0);
});
