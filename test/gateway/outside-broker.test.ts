import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Aedes } from 'aedes';
import { range } from 'd3-array';
import mqtt from 'mqtt';
import { firstValueFrom } from 'rxjs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { startBroker } from '../../src/gateway/network/embedded-broker.ts';
import { adoptClient } from '../../src/gateway/network/outside-broker.ts';
import { createGateway } from '../../src/index.ts';
import { PAYLOAD_BYTES_MAX } from '../../src/protocol/messages.ts';
import { openGuarded, startMosquittoWith, visit } from '../support/access.ts';
import { makeAuthority } from '../support/certificates.ts';
import { run, scratchFolder } from '../support/command.ts';
import { connectPeer, freePort, openGateway, serve, startMosquitto } from '../support/gateway.ts';
import { blobVectors, GESTURE_SIGNAL, gestureFrames, labelsOf } from '../support/gestures.ts';
import { needsProgram, ROOT } from '../support/needs.ts';

const blobs = { t: { vector: { size: 4 }, releases: { intervalSeconds: 0 } } };

test.for(['Mosquitto', 'the embedded broker'])(
  'mosquitto_pub alone teaches a model through %s',
  async (broker, context) => {
    const publisher = needsProgram(context, 'mosquitto_pub');
    const outside = broker === 'Mosquitto' ? (await startMosquitto(context)).url : undefined;
    const tasks = { t: { signal: GESTURE_SIGNAL, releases: { intervalSeconds: 0 } } };
    const gateway = await serve(tasks, scratchFolder(), ...(outside ? ['--broker', outside] : []));
    const url = outside ?? gateway.url;
    async function publish(topic, messages) {
      const input = messages.map((message) => `${JSON.stringify(message)}\n`).join('');
      expect((await run(publisher, ['-L', `${url}/whittle/t/${topic}`, '-q', '1', '-l'], { input })).code).toBe(0);
    }

    for (const label of ['wave', 'shake']) {
      await publish('labels/d', [{ label }]);
      await publish(
        'samples/d',
        gestureFrames(label).map(({ channels }) => ({ channels })),
      );
    }
    const peer = await connectPeer(url, 't');
    await peer.settled({ accepted: 22, learned: 12 });
    const model = loadModel(peer.raw('models/default').at(-1));
    expect(labelsOf(model, gestureFrames('shake', { fromSecond: 50 }))).toEqual(Array(6).fill('shake'));
  },
);

test('a gateway that is killed in mid-stream gets from Mosquitto all that it had not stored', async (context) => {
  const { url } = await startMosquitto(context);
  const state = scratchFolder();
  const first = await serve(blobs, state, '--broker', url);
  const peer = await connectPeer(url, 't');
  const sent = blobVectors(900).map((vector, seq) => peer.send('samples/d', { ...vector, seq }));
  await sent[300];
  await first.stop('SIGKILL');
  await Promise.all(sent);
  await expect.poll(peer.status).toEqual({ online: false });
  await serve(blobs, state, '--broker', url);
  await peer.settled({ online: true, accepted: 900, learned: 900 });
});

test('a broker that lost its retained messages gets the release again', async (context) => {
  const broker = await startMosquitto(context);
  await openGateway(blobs, { broker: broker.url });
  const sender = await connectPeer(broker.url, 't');
  await Promise.all(blobVectors(30).map((vector) => sender.send('samples/d', vector)));
  await sender.settled({ learned: 30 });
  const release = sender.raw('models/default').at(-1);
  await broker.stop();

  const peer = await connectPeer((await startMosquitto(context, broker.port)).url, 't');
  await expect.poll(() => peer.raw('models/default').at(-1)).toEqual(release);
  await peer.send('samples/d', blobVectors(1)[0]);
  await peer.settled({ learned: 31 });
});

test('a broker without MQTT 5 is spoken to in 3.1.1', async () => {
  const aedes = await Aedes.createBroker({
    preConnect: (_, { protocolVersion }, done) => done(protocolVersion === 5 ? new Error('too new') : null, true),
  });
  const port = await freePort();
  const server = createServer(aedes.handle).listen(port, '127.0.0.1');
  onTestFinished(() => aedes.close(() => server.close()));
  await openGateway(blobs, { broker: `mqtt://127.0.0.1:${port}` });
  const peer = await connectPeer(`mqtt://127.0.0.1:${port}`, 't');
  await peer.send('samples/d', blobVectors(1)[0]);
  await peer.settled({ learned: 1 });
});

test("the caller's own client is used, keeps its other messages, and is left open", async (context) => {
  const { url } = await startMosquitto(context);
  const client = await mqtt.connectAsync(url);
  onTestFinished(() => client.endAsync(true));
  const gateway = await createGateway({ config: { tasks: blobs }, client });
  expect(gateway.addresses).toEqual({});
  const prediction = firstValueFrom(gateway.predictions$);
  const release = firstValueFrom(gateway.releases$);
  const peer = await connectPeer(url, 't');
  // More than Mosquitto sends to a 3.1.1 client without acknowledgements.
  await Promise.all(blobVectors(100).map((vector, t) => peer.send('samples/d', { ...vector, t })));
  expect(await prediction).toEqual({ task: 't', device: 'd', t: 0, label: 'unknown', confidence: 0 });
  expect(loadModel((await release).bytes).classes).toEqual(['a', 'b']);
  await peer.settled({ learned: 100 });

  await gateway.close();
  const own = new Promise((resolve) => client.on('message', (topic) => topic === 'mine' && resolve(topic)));
  await client.subscribeAsync('mine', { qos: 1 });
  await peer.client.publishAsync('mine', '', { qos: 1 });
  expect(await own).toBe('mine');
});

test('a broker that is not there is named, without its password', async () => {
  const port = await freePort();
  await expect(openGateway(blobs, { broker: `mqtt://user:secret@127.0.0.1:${port}` })).rejects.toThrow(
    `cannot use the broker at mqtt://127.0.0.1:${port}: connect ECONNREFUSED 127.0.0.1:${port}`,
  );
});

test.for([
  [{ broker: 'mqtt://user:123/secret@127.0.0.1' }, 'with any password percent-encoded'],
  [{ broker: 'mqtt://user:secret%@127.0.0.1' }, 'with any password percent-encoded'],
  [{ broker: 'mqtt://127.0.0.1:1', brokerLogin: { password: 'secret' } }, 'needs brokerLogin.username too'],
  [{ broker: 'mqtt://127.0.0.1:1', brokerLogin: { username: 'u', passwordFile: 'secret' } }, 'cannot read the file'],
  [{ broker: 'mqtt://user:secret@127.0.0.1:1', brokerLogin: { ca: 'ca.pem' } }, 'brokerLogin.ca needs mqtts://'],
])('a login that cannot work is explained, without its password: %j', async ([config, cause]) => {
  const { message } = await openGateway(blobs, config).catch((error) => error);
  expect(message).toMatch(cause);
  expect(message).not.toMatch(/secret|123/);
});

/** Mosquitto as docs/operating.md sets it up. Each user's password is its name and "-p@ss/word". */
async function startAsDocumented(context) {
  const manual = readFileSync(join(ROOT, 'docs/operating.md'), 'utf8');
  const block = (name: string) => manual.match(new RegExp(`\`\`\`ini\\n(# ${name}[^\`]*)`))[1];
  const folder = scratchFolder();
  const login = (username: string) => ({ username, password: `${username}-p@ss/word` });
  const users = ['gateway', 'nurse', 'screen', 'a', 'b'].map((name) => `${name}:${login(name).password}\n`);
  writeFileSync(join(folder, 'passwords'), users.join(''));
  await run(needsProgram(context, 'mosquitto_passwd'), ['-U', join(folder, 'passwords')]);
  writeFileSync(join(folder, 'whittle.acl'), block('whittle.acl'));
  const port = await startMosquittoWith(context, [block('mosquitto.conf').replaceAll('_file ', `_file ${folder}/`)]);
  return { url: `mqtt://127.0.0.1:${port}`, login };
}

test("the manual's access list lets a device learn through Mosquitto, and do nothing else", async (context) => {
  const { url, login } = await startAsDocumented(context);
  const { counts } = await openGuarded(blobs, {}, { broker: url, brokerLogin: login('gateway') });
  await expect(visit(url)).rejects.toThrow('Not authorized');
  const [a, b, nurse, screen] = await Promise.all(['a', 'b', 'nurse', 'screen'].map((name) => visit(url, login(name))));
  await Promise.all([a, b, screen].map((client) => client.subscribe('whittle/#')));

  const forbidden = ['samples/b', 'labels/b', 'up/b/hello', 'models/default', 'down/b/model', 'status', 'errors/a'];
  for (const topic of forbidden) for (const client of [a, screen]) await client.send(`whittle/t/${topic}`, 'probe');
  await nurse.send('whittle/t/samples/b', 'probe');
  await nurse.send('whittle/t/labels/b', '{"label":"x"}');
  for (const vector of blobVectors(20)) await a.send('whittle/t/samples/a', JSON.stringify(vector));
  await counts({ accepted: 21, rejected: 0, learned: 20 });

  const heardBy = (client) => () => [...new Set(client.topics())].map((topic) => topic.slice(10)).sort();
  await expect.poll(heardBy(a)).toEqual(['inputs', 'models/default', 'predictions/a', 'status']);
  await expect.poll(heardBy(b)).toEqual(['inputs', 'models/default', 'status']);
  await expect.poll(heardBy(screen)).toContain('samples/a');
  expect(screen.texts()).not.toContain('probe');
});

test('the password comes from a file, the URL or the environment, and is never shown', async (context) => {
  const { url, login } = await startAsDocumented(context);
  const { username, password } = login('gateway');
  const passwordFile = join(scratchFolder(), 'secret');
  writeFileSync(passwordFile, `${password}\n`);
  const withPassword = (text: string) => url.replace('//', `//gateway:${encodeURIComponent(text)}@`);

  await openGateway(blobs, { broker: url, brokerLogin: { username, passwordFile } });
  await expect(openGateway(blobs, { broker: withPassword('wrong') })).rejects.toThrow(
    new Error(`cannot use the broker at ${url}: Connection refused: Not authorized`),
  );
  const { addresses } = await serve(blobs, scratchFolder(), '--broker', withPassword(password));
  expect(JSON.stringify(addresses)).not.toMatch(/p(@|%40)ss/);

  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('WHITTLE_BROKER_USERNAME', username).stubEnv('WHITTLE_BROKER_PASSWORD', password);
  await openGateway(blobs, { broker: url });
});

test('towards Mosquitto the gateway checks the certificate, and shows its own', async (context) => {
  const authority = await makeAuthority(context);
  const [{ ca }, server, own] = [authority, await authority.sign('localhost'), await authority.sign('gateway')];
  const files = [`cafile ${ca}`, `certfile ${server.cert}`, `keyfile ${server.key}`];
  const port = await startMosquittoWith(context, [
    ...files,
    'require_certificate true',
    'use_identity_as_username true',
  ]);
  const broker = `mqtts://127.0.0.1:${port}`;
  await expect(openGateway(blobs, { broker, brokerLogin: own })).rejects.toThrow('self-signed certificate');
  await expect(openGateway(blobs, { broker, brokerLogin: { ca } })).rejects.toThrow('cannot use the broker');
  const { counts } = await openGuarded(blobs, {}, { broker, brokerLogin: { ca, ...own } });
  const device = await visit(broker, {
    ca: readFileSync(ca),
    cert: readFileSync(own.cert),
    key: readFileSync(own.key),
  });
  await device.send('whittle/t/samples/d', JSON.stringify(blobVectors(1)[0]));
  await counts({ learned: 1 });
});

test('Mosquitto keeps a huge message from the gateway, and goes on delivering', async (context) => {
  const { url } = await startMosquitto(context);
  await openGateway(blobs, { broker: url });
  const peer = await connectPeer(url, 't');
  for (const mebibytes of [5, 2]) await peer.send('samples/d', Buffer.alloc(mebibytes * PAYLOAD_BYTES_MAX));
  await peer.send('samples/d', blobVectors(1)[0]);
  await peer.settled({ accepted: 1, rejected: 1 });
  expect(peer.all('errors/d')).toMatchObject([{ reason: 'size' }]);
});

test('predictions that wait for a stalled broker add no listeners to its socket', async () => {
  const broker = await startBroker(() => undefined, { host: '127.0.0.1', port: 0 });
  onTestFinished(broker.close);
  const client = await mqtt.connectAsync(broker.url);
  onTestFinished(() => client.endAsync(true));
  const link = adoptClient(client, { filters: ['in'], inbox: () => undefined, logger: console });
  await link.ready;
  const warn = vi.spyOn(process, 'emitWarning');
  onTestFinished(() => warn.mockRestore());

  client.stream.cork();
  for (let sent = 0; sent < 5000; sent++) link.send('out', new Uint8Array(100));
  expect(warn).not.toHaveBeenCalled();
  expect(client.stream.listenerCount('drain')).toBe(0);

  client.end();
  expect(() => link.send('out', new Uint8Array(1))).not.toThrow();
});

test("no more is in flight than the broker's Receive Maximum, and no more than eight filters go in a packet", async (context) => {
  const { url } = await startMosquitto(context, undefined, ['max_inflight_messages 10']);
  const [{ client }, watcher] = [await visit(url, { protocolVersion: 5 }), await visit(url)];
  await watcher.subscribe('out/#', 0);
  const [inFlight, filterCounts] = [[0], []];
  client.on('packetsend', ({ cmd, subscriptions, unsubscriptions }) => {
    if (cmd === 'publish') inFlight.push(inFlight.at(-1) + 1);
    else filterCounts.push((subscriptions ?? unsubscriptions)?.length);
  });
  client.on('packetreceive', ({ cmd }) => cmd === 'puback' && inFlight.push(inFlight.at(-1) - 1));
  const link = adoptClient(client, { filters: range(19).map((at) => `in/${at}`), inbox() {}, logger: console });
  await link.ready;
  await link.follow(range(9, 28).map((at) => `in/${at}`));
  expect(filterCounts).toEqual([8, 8, 3, 8, 1, 8, 1]);

  const texts = range(50).map(String);
  expect(await Promise.all(texts.map((text) => link.retain(`out/${text}`, Buffer.from(text))))).not.toContain(false);
  expect(Math.max(...inFlight)).toBe(10);
  await expect.poll(watcher.texts).toEqual(texts);
});
