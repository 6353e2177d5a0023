import { describe, expect, onTestFinished, test } from 'vitest';
import { connectDevice } from '../../devices/js/index.ts';
import { issueCredentials, revokeCredentials } from '../../src/gateway/access/credentials-file.ts';
import * as access from '../support/access.ts';
import { blobVectors } from '../support/gestures.ts';

const sources = [
  { topic: 'shelly/+device/json', format: 'json' },
  { topic: 'boiler', format: 'json', device: 'b' },
  { topic: 'shared', format: 'json', deviceField: 'id' },
];
const tasks = { t: { vector: { size: 4 }, releases: { intervalSeconds: 0 }, sources, homeAssistant: true } };
const roles = { a: 'device', b: 'device', hub: 'hub', nurse: 'labeller', screen: 'reader', relay: 'bridge' };
const VECTOR = JSON.stringify(blobVectors(1)[0]);

const own = (...topics: string[]) => topics.map((topic) => `whittle/t/${topic}`);
const OF_A = [...own('samples/a', 'labels/a', 'up/a/hello'), 'shelly/a/json'];
const OF_B = [...own('samples/b', 'labels/b', 'up/b/release'), 'shelly/b/json', 'boiler'];
const OF_HUB = own('samples/hub', 'samples/hub:1');
const OTHER = [...own('samples/hubble', 'samples/a:1'), 'shared', 'kitchen/light', 'homeassistant/status'];
const OUTBOUND = own(
  'models/default',
  'down/a/model',
  'status',
  'predictions/a',
  'errors/a',
  'inputs',
  'wanted',
  'state/a',
  'events/a',
  'changes/a',
);
const EVERY_TOPIC = [...OF_A, ...OF_B, ...OF_HUB, ...OTHER, ...OUTBOUND];

/** The topics on which a message from `sender` reaches `watcher`. */
async function relayed(sender, watcher, last) {
  watcher.heard.length = 0;
  for (const topic of [...EVERY_TOPIC, '$SYS/x/new/clients']) await sender.send(topic, 'probe', { retain: true });
  await last.send('end', 'end');
  await watcher.hears('end');
  return watcher.heard.filter(({ text }) => text === 'probe').map(({ topic }) => topic);
}

describe.for([4, 5] as const)('at protocol level %i', (protocolVersion) => {
  const visit = (url, options = {}) => access.visit(url, { protocolVersion, ...options });
  async function openGuarded(...given) {
    const guarded = await access.openGuarded(...given);
    return { ...guarded, as: (name, options = {}) => guarded.as(name, { protocolVersion, ...options }) };
  }

  test('each role publishes on its own topics and no others', async () => {
    const { as, log } = await openGuarded(tasks, roles);
    const [watcher, last] = [await as('screen'), await as('relay')];
    await watcher.subscribe('#');
    const allowed = {
      a: OF_A,
      b: OF_B,
      hub: OF_HUB,
      nurse: own('labels/a', 'labels/b'),
      screen: ['homeassistant/status'],
      relay: [...OF_A, ...OF_B, ...OF_HUB, ...OTHER],
    };
    for (const [name, topics] of Object.entries(allowed)) {
      expect(await relayed(await as(name), watcher, last), name).toEqual(topics);
    }

    const refusals = log.filter(({ msg }) => msg === 'refused a publish');
    expect(refusals[0]).toMatchObject({ reason: 'forbidden', name: 'a', topic: 'whittle/t/samples/b' });
    expect(refusals.length).toBeLessThanOrEqual(20);
    const late = await as('screen');
    await late.subscribe('#');
    await last.send('kitchen/end', 'end', { retain: true });
    await late.hears('end');
    await late.subscribe('kitchen/end');
    await expect.poll(() => late.texts().filter((text) => text === 'end').length).toBeGreaterThan(1);
    const retained = late.heard.filter(({ text }) => text === 'probe').map(({ topic }) => topic);
    expect(retained.sort()).toEqual(allowed.relay.filter((topic) => !topic.startsWith('whittle/')).sort());
  });

  test('where no credential is needed, still only the gateway publishes models and the rest', async () => {
    const { url } = await openGuarded(tasks);
    const [sender, watcher] = [await visit(url), await visit(url)];
    await watcher.subscribe('#');
    expect(await relayed(sender, watcher, sender)).toEqual([...OF_A, ...OF_B, ...OF_HUB, ...OTHER]);
  });

  test('what is refused is not learned either', async () => {
    const { as, counts } = await openGuarded(tasks, roles);
    const [a, nurse] = [await as('a'), await as('nurse')];
    await a.send('whittle/t/samples/b', VECTOR);
    await a.send('whittle/t/labels/b', '{"label":"x"}');
    await a.send('shared', '{"id":"b","f1":1,"f2":1,"f3":1,"f4":1}');
    await nurse.send('whittle/t/samples/b', VECTOR);
    await nurse.send('whittle/t/labels/b', '{"label":"x"}');
    await a.send('whittle/t/samples/a', 'the last, and unreadable');
    await counts({ rejected: 1, accepted: 1, learned: 0 });
  });

  test('a device reads the models, the status and what is meant for it, whatever it subscribes to', async () => {
    const { as } = await openGuarded(tasks, roles);
    const [a, b, nurse] = [await as('a'), await as('b'), await as('nurse')];
    for (const filter of [
      ...own('samples/b', 'samples/+', 'predictions/b', 'down/b/#', 'wanted'),
      'shelly/#',
      '$SYS/#',
    ]) {
      expect(await a.subscribe(filter), filter).toBe(false);
    }
    await Promise.all([a.subscribe('#'), nurse.subscribe('#')]);
    for (const vector of blobVectors(20)) await b.send('whittle/t/samples/b', JSON.stringify(vector));
    await b.send('whittle/t/samples/b', 'unreadable');
    await a.send('whittle/t/samples/a', VECTOR);

    const shared = own('inputs', 'models/default', 'predictions/a', 'status');
    const heardBy = (client) => () =>
      [...new Set(client.topics())].filter((topic) => !/state|wanted/.test(topic)).sort();
    await expect.poll(heardBy(nurse)).toEqual([...shared, ...own('errors/b', 'predictions/b')].sort());
    await expect.poll(heardBy(a)).toEqual(shared);
  });

  test('a missing, wrong or borrowed secret is refused on both ports, and no secret is logged', async () => {
    const { gateway, secrets, log } = await openGuarded(tasks, roles);
    for (const url of [gateway.addresses.mqtt, gateway.addresses.websocket]) {
      await expect(visit(url)).rejects.toThrow('Not authorized');
      for (const login of [
        { username: 'a' },
        { username: 'a', password: secrets.b },
        { username: secrets.a, password: 'a' },
      ]) {
        await expect(visit(url, login)).rejects.toThrow(/Bad user ?name or password/i);
      }
      await visit(url, { username: 'a', password: secrets.a });
    }
    expect(log).toContainEqual(expect.objectContaining({ msg: 'refused a connection', reason: 'password', name: 'a' }));
    for (const secret of [...Object.values(secrets), gateway.operatorToken])
      expect(JSON.stringify(log)).not.toContain(secret);
  });

  test('a will obeys the same rules', async () => {
    const { as } = await openGuarded(tasks, roles);
    const will = (topic: string) => ({ will: { topic, payload: topic, qos: 1, retain: true } });
    for (const topic of own('models/default', 'up/b/presence', 'up/a/#')) {
      await expect(as('a', will(topic))).rejects.toThrow('Not authorized');
    }
    const watcher = await as('screen');
    await watcher.subscribe('#');
    for (const topic of ['shelly/b/json', 'whittle/t/up/a/presence'])
      (await as('a', will(topic))).client.stream.destroy();
    await watcher.hears('whittle/t/up/a/presence');
    expect(watcher.topics()).not.toContain('shelly/b/json');
  });

  test("another's client id takes neither its connection nor its session", async () => {
    const { as } = await openGuarded(tasks, roles);
    const session = { clientId: 'same', clean: false };
    const [screen, relay] = [await as('screen', session), await as('relay')];
    await screen.subscribe('news');
    expect((await as('a', session)).sessionPresent).toBe(false);
    await relay.send('news', 'first');
    await screen.hears('first');

    await screen.client.endAsync();
    await relay.send('news', 'second');
    await as('b', { clientId: 'same', clean: true });
    await expect(as('screen', { clientId: 'same', clean: true, password: 'wrong' })).rejects.toThrow();
    await (await as('screen', session)).hears('second');
  });

  test('the first credential closes the broker, revoking disconnects, and revoking the last opens nothing', async () => {
    const { url, state } = await openGuarded(tasks);
    const early = await visit(url, { username: 'left over', password: 'from another broker' });
    const [first] = await issueCredentials(state, ['a']);
    await early.closed;

    const replaced = await visit(url, { username: 'a', password: first.secret });
    const [{ secret }] = await issueCredentials(state, ['a'], { replace: true });
    await replaced.closed;

    const revoked = await visit(url, { username: 'a', password: secret });
    await revokeCredentials(state, ['a']);
    await revoked.closed;
    await expect(visit(url, { username: 'a', password: secret })).rejects.toThrow('Not authorized');
    await expect(visit(url)).rejects.toThrow('Not authorized');
  });

  test("a revoked device's will may say that it has gone, and nothing else", async () => {
    const { as, state } = await openGuarded(tasks, roles);
    const watcher = await as('screen');
    await watcher.subscribe('whittle/t/#');
    for (const topic of own('samples/a', 'up/a/presence')) await as('a', { will: { topic, payload: topic } });
    await revokeCredentials(state, ['a']);
    await watcher.hears('whittle/t/up/a/presence');
    expect(watcher.topics()).not.toContain('whittle/t/samples/a');
  });

  test('allowAnonymous lets clients in beside credentials, whose secrets are still checked', async () => {
    const { url, as } = await openGuarded(tasks, roles, { allowAnonymous: true });
    await visit(url);
    await expect(as('a', { password: 'wrong' })).rejects.toThrow(/Bad user ?name or password/i);
  });

  test('the device library learns with its secret, and is told when it has the wrong one', async () => {
    const { url, secrets } = await openGuarded(tasks, roles);
    function start(device: string, secret: string) {
      const started = connectDevice({ url, secret, mqtt: { protocolVersion }, task: 't', device, vector: { size: 4 } });
      onTestFinished(() => started.close());
      return started;
    }
    const refused = new Promise((resolve) => start('b', secrets.a).on('connection', resolve));
    expect((await refused).error.message).toMatch(/Bad user ?name or password/i);

    const device = start('a', secrets.a);
    for (const { features, label } of blobVectors(20)) {
      device.label(label);
      device.push(features);
    }
    await expect.poll(() => device.model?.classes).toEqual(['a', 'b']);
    expect(() => connectDevice({ url: 'http://a:hunter2@host', task: 't', device: 'a', vector: { size: 4 } })).toThrow(
      'but is "http://host"',
    );
  });

  test('a subscriber gets one copy of each message, also when QoS 0 overtakes QoS 1', async () => {
    const { url } = await openGuarded(tasks);
    const [watcher, sender] = [await visit(url), await visit(url)];
    for (const filter of ['home/#', 'home/+']) await watcher.subscribe(filter);
    const texts = Array.from({ length: 40 }, (_, index) => `${index}`);
    await Promise.all(texts.map((text, index) => sender.send('home/door', text, { qos: 1 - (index % 2) })));
    await sender.send('home/door', 'end');
    await watcher.hears('end');
    expect(watcher.texts().sort()).toEqual([...texts, 'end'].sort());
  });
});
