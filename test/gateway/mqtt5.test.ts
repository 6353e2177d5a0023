import { range } from 'd3-array';
import { expect, onTestFinished, test } from 'vitest';
import { connectDevice } from '../../devices/js/index.ts';
import { revokeCredentials } from '../../src/gateway/access/credentials-file.ts';
import { startBroker } from '../../src/gateway/network/embedded-broker.ts';
import { openGuarded, visit } from '../support/access.ts';
import { run } from '../support/command.ts';
import { blobVectors } from '../support/gestures.ts';
import { needsProgram } from '../support/needs.ts';

const tasks = { t: { vector: { size: 4 }, releases: { intervalSeconds: 0 }, homeAssistant: true } };
const visit5 = (url, options = {}) => visit(url, { protocolVersion: 5, ...options });

async function start(inbox = () => undefined) {
  const broker = await startBroker(inbox, { host: '127.0.0.1', port: 0 });
  onTestFinished(broker.close);
  return broker;
}

function packetsOf({ client }) {
  const packets = [];
  client.on('message', (_topic, _payload, packet) => packets.push(packet));
  return packets;
}

test('a device learns, and a subscriber that numbers its subscriptions as Home Assistant does finds its sensor', async (context) => {
  const { url, secrets, as } = await openGuarded(tasks, { d: 'device', home: 'reader' });
  const home = await as('home', { protocolVersion: 5 });
  const packets = packetsOf(home);
  for (const [at, filter] of ['homeassistant/#', 'homeassistant/sensor/+/+/config', 'whittle/t/state/+'].entries())
    await home.client.subscribeAsync(filter, { qos: 0, properties: { subscriptionIdentifier: at + 1 } });

  const device = connectDevice({
    url,
    secret: secrets.d,
    mqtt: { protocolVersion: 5 },
    task: 't',
    device: 'd',
    vector: { size: 4 },
  });
  onTestFinished(() => device.close());
  for (const { features, label } of blobVectors(20)) {
    device.label(label);
    device.push(features);
  }
  await expect.poll(() => device.model?.classes).toEqual(['a', 'b']);
  const config = 'homeassistant/sensor/whittle__t/d/config';
  const numbersOn = (wanted) =>
    [
      ...new Set(
        packets.filter(({ topic }) => topic === wanted).map(({ properties }) => properties.subscriptionIdentifier),
      ),
    ].sort();
  await expect.poll(() => [numbersOn(config), numbersOn('whittle/t/state/d')]).toEqual([[1, 2], [3]]);

  const login = ['-p', new URL(url).port, '-h', '127.0.0.1', '-u', 'home', '-P', secrets.home];
  const { stdout } = await run(needsProgram(context, 'mosquitto_sub'), ['-V', '5', ...login, '-t', config, '-C', '1']);
  expect(JSON.parse(stdout).state_topic).toBe('whittle/t/state/d');
});

test('a message that could not be stored is not answered, so that it is sent again', async () => {
  const { url } = await start(() => Promise.reject(new Error('disk full')));
  const { client, closed } = await visit5(url);
  const answers = [];
  client.on('packetreceive', ({ cmd }) => answers.push(cmd)).publish('a', 'x', { qos: 1 }, () => {});
  await closed;
  expect(answers).toEqual([]);
});

test('a clean start drops the old session and keeps the new one, until it expires', async () => {
  const { url } = await start();
  const sender = await visit5(url);
  const come = (clean, sessionExpiryInterval) =>
    visit5(url, { clientId: 'c', clean, properties: { sessionExpiryInterval } });
  for (const filter of ['old', 'new']) {
    const visitor = await come(true, 60);
    await visitor.subscribe(filter);
    await visitor.client.endAsync();
  }
  for (const topic of ['old', 'new']) await sender.send(topic, topic, { properties: { contentType: 'text' } });
  const back = await come(false, 1);
  await back.hears('new');
  expect([back.sessionPresent, back.texts()]).toEqual([true, ['new']]);
  await back.client.endAsync();

  // Each look renews the session, so they are further apart than it lasts.
  const isPresent = async () => {
    const { client, sessionPresent } = await come(false, 1);
    await client.endAsync();
    return sessionPresent;
  };
  await expect.poll(isPresent, { interval: 1300 }).toBe(false);
});

test("properties reach subscribers, also when they were retained, but a will's delay does not", async () => {
  const { url } = await start();
  const watcher = await visit5(url);
  const packets = packetsOf(watcher);
  const properties = { responseTopic: 'answers', correlationData: Buffer.from('7'), userProperties: { unit: 'W' } };
  const will = { topic: 'gone', payload: 'bye', properties: { willDelayInterval: 5, contentType: 'text' } };
  const sender = await visit5(url, { will });
  await sender.send('kept', 'x', { retain: true, properties });
  await watcher.subscribe('+');
  await watcher.hears('x');
  sender.client.stream.destroy();
  await watcher.hears('bye');
  expect(packets.map((packet) => packet.properties)).toEqual([properties, { contentType: 'text' }]);
});

test('a will that is delayed beyond the revoking of its credential is dropped', async () => {
  const { as, state, log } = await openGuarded(tasks, { d: 'device', home: 'reader' });
  const will = { topic: 'whittle/t/samples/d', payload: 'x', properties: { willDelayInterval: 3 } };
  const [device, witness] = [await as('d', { protocolVersion: 5, clientId: 'd', clean: false, will }), await as('d')];
  device.client.stream.destroy();
  await revokeCredentials(state, ['d']);
  await witness.closed;
  await expect.poll(() => log).toContainEqual(expect.objectContaining({ msg: 'refused a publish', topic: will.topic }));
});

test('a subscriber gets no more at once, and nothing larger, than it says it takes', async () => {
  const broker = await start();
  const watcher = await visit5(broker.url, { properties: { receiveMaximum: 3, maximumPacketSize: 100 } });
  await watcher.subscribe('a');
  // mqtt.js acknowledges when this calls back, and with an error it does not.
  watcher.client.handleMessage = (_, done) => done(new Error('later'));
  const packets = packetsOf(watcher);
  await broker.deliver('a', Buffer.alloc(100));
  for (const text of range(5)) await broker.deliver('a', Buffer.from(`${text}`));
  broker.send('a', Buffer.from('end'));
  await watcher.hears('end');
  expect(watcher.texts()).toEqual(['0', '1', '2', 'end']);
  for (const { messageId } of packets.slice(0, 2))
    watcher.client._sendPacket({ cmd: 'puback', messageId, reasonCode: 0 });
  await expect.poll(watcher.texts).toEqual(['0', '1', '2', 'end', '3', '4']);
});

test('a client that asks for what the broker lacks is logged with the cure', async () => {
  const { url, log } = await openGuarded(tasks);
  await expect(visit5(url, { properties: { authenticationMethod: 'SCRAM-SHA-1' } })).rejects.toThrow(
    'Bad authentication',
  );
  await expect
    .poll(() => log)
    .toContainEqual(
      expect.objectContaining({ reason: 'protocol', cause: expect.stringContaining('Give it a user name') }),
    );
});
