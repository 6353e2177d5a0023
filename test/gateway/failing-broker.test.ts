import { writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openGuarded, visit } from '../support/access.ts';
import { scratchFolder } from '../support/command.ts';
import { connectPeer, openGateway, startMosquitto } from '../support/gateway.ts';
import { blobVectors } from '../support/gestures.ts';
import { apiOf } from '../support/rollouts.ts';

const blobs = { t: { vector: { size: 4 }, releases: { intervalSeconds: 0 } } };

async function gatewayOn({ url }) {
  const { gateway, log } = await openGuarded(blobs, {}, { broker: url });
  const get = async (path = '') => (await apiOf(gateway)(`/api/tasks/t${path}`)).json();
  return { gateway, get, released: () => log.filter(({ msg }) => msg === 'released').map(({ number }) => number) };
}

async function teach({ url }, labels = ['a', 'b'], firstSeq = 0) {
  const teacher = await visit(url);
  await Promise.all(
    blobVectors(24, labels).map((each, at) =>
      teacher.send('whittle/t/samples/d', JSON.stringify({ ...each, seq: firstSeq + at })),
    ),
  );
}

test('a release that the access list refuses is a warning, and is released once the list allows it', async (context) => {
  const acl = join(scratchFolder(), 'acl');
  writeFileSync(acl, 'topic readwrite #\ntopic deny whittle/t/models/#\n');
  const broker = await startMosquitto(context, undefined, [`user ${userInfo().username}`, `acl_file ${acl}`]);
  const { get, released } = await gatewayOn(broker);
  await teach(broker);
  const message = expect.stringMatching(/not taken release \d+ on whittle\/t\/models\/default.*access list/);
  await expect
    .poll(get)
    .toMatchObject({ learned: 24, pending: 1, warnings: [{ code: 'release-refused', profile: 'default', message }] });
  expect(released()).toEqual([]);

  writeFileSync(acl, 'topic readwrite #\n');
  broker.signal('SIGHUP');
  const peer = await connectPeer(broker.url, 't');
  const { releases } = await peer.settled({ warnings: [] });
  expect([released(), peer.raw('models/default').length]).toEqual([[releases.default], 1]);
});

test.for([
  ['max_packet_size 300', /packets of 300 bytes, and this one has \d+\. Raise/],
  ['message_size_limit 220', /limit on a (message|packet)'s size/],
])('a release that exceeds %s is a warning, and samples still arrive', async ([limit, cause], context) => {
  const broker = await startMosquitto(context, undefined, [limit]);
  const { get, released } = await gatewayOn(broker);
  const labels = ['a', 'b'].map((letter) => letter.repeat(70));
  await teach(broker, labels);
  await expect
    .poll(get)
    .toMatchObject({ warnings: [{ code: 'release-refused', message: expect.stringMatching(cause) }] });
  await teach(broker, labels, 24);
  await expect.poll(get).toMatchObject({ learned: 48 });
  expect(released()).toEqual([]);
});

test.for([
  ['retain_available false', 'it keeps no retained messages'],
  ['max_qos 0', 'it does not offer QoS 1'],
])('a broker with %s is refused for that', async ([line, cause], context) => {
  const { url } = await startMosquitto(context, undefined, [line]);
  await expect(openGateway(blobs, { broker: url })).rejects.toThrow(`cannot use the broker at ${url}: ${cause}`);
});

test('a broker that is down is a warning, and only devices that are heard again are online after it', async (context) => {
  const broker = await startMosquitto(context);
  const { get } = await gatewayOn(broker);
  const before = await visit(broker.url);
  const startMs = Date.now();
  for (const name of ['dies', 'lives']) await before.send(`whittle/t/up/${name}/hello`, '{}');
  await expect.poll(get).toMatchObject({ devices: { online: 2 }, warnings: [] });
  await broker.stop();
  await expect.poll(get).toMatchObject({ devices: { online: 0 }, warnings: [{ code: 'broker-down' }] });

  const after = await visit((await startMosquitto(context, broker.port)).url);
  await expect.poll(get).toMatchObject({ warnings: [] });
  await after.send('whittle/t/samples/lives', '{"features":[0,0,0,0]}');
  await expect.poll(get).toMatchObject({ devices: { online: 1 } });
  const { devices } = await get('/devices?only=offline');
  expect(devices).toMatchObject([{ name: 'dies', lastSeenMs: expect.toSatisfy((atMs) => atMs >= startMs) }]);
});

test('a frozen broker does not keep the gateway from closing', async (context) => {
  const broker = await startMosquitto(context);
  const { gateway } = await gatewayOn(broker);
  broker.signal('SIGSTOP');
  const startMs = performance.now();
  await gateway.close();
  expect(performance.now() - startMs).toBeLessThan(8000);
});
