import { expect, test } from 'vitest';
import { connectDevice } from '../../devices/js/index.ts';
import { GESTURES, simulateWrist, WRIST_SENSOR } from '../../simulator/gestures.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { connectPeer, openGateway, serve } from '../support/gateway.ts';
import { GESTURE_TASK, START_MS, shareFoundOnce, streamingWrist } from '../support/occurrences.ts';

async function taught(task = {}, gestures = GESTURES) {
  const gateway = await openGateway({ t: { ...GESTURE_TASK, ...task } });
  const peer = await connectPeer(gateway.addresses.mqtt, 't');
  const wrist = streamingWrist(1, peer.send);
  await wrist.teach(gestures);
  await peer.settled({ learned: 3 * gestures.length, profiles: { default: { classes: [...gestures, 'background'] } } });
  return { gateway, peer, wrist };
}

test('three examples of each gesture give one counted event for each later one, and none at rest', async () => {
  const { peer, wrist } = await taught();
  await wrist.perform([120]);
  const truths = await wrist.performEvery(3, [...GESTURES, ...GESTURES, ...GESTURES]);
  await expect.poll(() => peer.all('events/wrist').length).toBeGreaterThanOrEqual(truths.length);
  const status = await peer.settled({});
  const events = peer.all('events/wrist');
  expect(events).toHaveLength(truths.length);
  expect(shareFoundOnce(truths, events)).toBe(1);
  expect(events.filter(({ label }) => label === 'flick').map(({ count }) => count)).toEqual([1, 2, 3]);
  expect(peer.all('predictions/wrist')).toEqual([]);
  expect(status.warnings).toEqual([]);
});

test('an event is reported although the sensor falls silent right after it', async () => {
  const { peer, wrist } = await taught({}, ['flick']);
  await wrist.perform([3, 'flick', 0.1]);
  await expect.poll(() => peer.all('events/wrist')).toMatchObject([{ label: 'flick', count: 1 }]);
});

test('false alarms that are labelled as background stop', async () => {
  const { peer, wrist } = await taught({}, ['flick']);
  const others = GESTURES.filter((gesture) => gesture !== 'flick');
  const perform = async () => {
    const before = peer.all('events/wrist').length;
    await wrist.performEvery(3, [...others, ...others, ...others]);
    const [last] = await wrist.perform([1, 'flick', 3]);
    await expect.poll(() => peer.all('events/wrist').at(-1)?.end).toBeGreaterThan(last.from);
    return peer.all('events/wrist').slice(before, -1);
  };
  const alarms = await perform();
  expect(alarms.length).toBeGreaterThan(0);
  for (const { t, end } of alarms) await peer.send('labels/wrist', { label: 'background', from: t, to: end });
  await peer.settled({
    classes: { flick: 3, background: alarms.length },
    releases: { default: expect.toSatisfy((n) => n > 1) },
  });
  expect((await perform()).length).toBeLessThanOrEqual(alarms.length / 3);
});

test('a renamed event is released under its new name, and a deleted one no more', async () => {
  const { gateway, peer } = await taught({}, ['flick', 'tap']);
  expect(await gateway.command('t', { command: 'rename', class: 'flick', to: 'wave' })).toMatchObject({ examples: 3 });
  await peer.settled({ learned: 6, profiles: { default: { classes: ['wave', 'tap', 'background'] } } });
  await gateway.command('t', { command: 'delete', class: 'tap' });
  await peer.settled({ profiles: { default: { classes: ['wave', 'background'] } } });
});

test('a quiet device finds the events itself, and sends nothing else', async () => {
  const { gateway, peer } = await taught({ profiles: { default: { quiet: true } } });
  const options = {
    url: gateway.addresses.mqtt,
    publicKey: gateway.publicKey,
    task: 't',
    device: 'd',
    ...WRIST_SENSOR,
  };
  const device = connectDevice(options);
  const own = [];
  device.on('event', (event) => own.push(event));
  await expect.poll(() => device.mode).toBe('quiet');
  await peer.client.subscribeAsync('whittle/t/samples/d');

  const { samples } = simulateWrist(1).perform([3, 'flick', 2, 'tap', 2, 'flick', 3]);
  for (let at = 0; at < samples.length; at += 3) device.push(samples.subarray(at, at + 3), START_MS + (20 * at) / 3);
  await device.close();
  expect(own.map(({ label, count }) => `${label} ${count}`)).toEqual(['flick 1', 'tap 1', 'flick 2']);
  await expect
    .poll(() => peer.all('events/d').map(({ t, count }) => [t, count]))
    .toEqual(own.map(({ t, count }) => [t, count]));
  expect(peer.all('samples/d')).toEqual([]);
});

test('a kill neither repeats an event in the history nor loses one', async () => {
  const state = scratchFolder();
  let gateway = await serve({ t: GESTURE_TASK }, state);
  let peer = await connectPeer(gateway.url, 't');
  const wrist = streamingWrist(1, (topic, message) => peer.send(topic, message));
  await wrist.teach(['flick']);
  await peer.settled({ releases: { default: 1 } });

  const truths = [];
  for (let kill = 0; kill < 4; kill++) {
    // Every frame has been acknowledged, and the last flick's peak may still be waiting.
    truths.push(...(await wrist.perform([2, 'flick', 2, 'flick', 0.1 * kill])));
    await gateway.stop('SIGKILL');
    await peer.client.endAsync(true);
    gateway = await serve({ t: GESTURE_TASK }, state);
    peer = await connectPeer(gateway.url, 't');
  }
  await wrist.perform([3]);
  await peer.settled({});
  const history = async (...flags) => (await whittle('history', '--task', 't', '--state', state, ...flags)).stdout;
  const [{ entries, counts }] = JSON.parse(await history('--json')).devices;
  expect(counts).toEqual({ flick: 8 });
  expect(entries.map(({ count }) => count)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(shareFoundOnce(truths, entries)).toBe(1);
  await gateway.stop('SIGKILL');
  expect(await history('--from', new Date(truths[5].from - 1000).toISOString())).toMatch(/^wrist +3 {2}flick$/m);
});

test('Home Assistant gets an event entity, and a select that labels', async () => {
  const { gateway } = await taught({ homeAssistant: { labels: ['wave'] } }, ['flick']);
  const { client } = await connectPeer(gateway.addresses.mqtt, 't');
  const entities = {};
  client.on('message', (topic, payload) => {
    if (topic.startsWith('homeassistant/')) entities[topic.split('/')[1]] = JSON.parse(`${payload}`);
  });
  await client.subscribeAsync('homeassistant/#');
  await expect
    .poll(() => entities)
    .toEqual({
      event: expect.objectContaining({ event_types: ['flick'], state_topic: 'whittle/t/events/wrist' }),
      select: expect.objectContaining({
        options: ['(no label)', 'flick', 'wave'],
        command_topic: 'whittle/t/labels/wrist',
      }),
    });
});
