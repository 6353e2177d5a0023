import { range } from 'd3-array';
import { expect, test } from 'vitest';
import { connectDevice } from '../../devices/js/index.ts';
import { simulateWasher } from '../../simulator/washer.ts';
import { pausableClock } from '../support/clock.ts';
import { connectPeer, openGateway, startMosquitto } from '../support/gateway.ts';
import { START_MS, WASHER_TASK } from '../support/occurrences.ts';
import { apiOf } from '../support/rollouts.ts';

test('a washer that is taught four cycles afterwards is done once in each later one, on the gateway and on a device', async (context) => {
  const { url } = await startMosquitto(context);
  const clock = pausableClock();
  const gateway = await openGateway({ t: WASHER_TASK }, { broker: url, clock });
  const peer = await connectPeer(url, 't');
  const washer = simulateWasher(1, START_MS);
  const cycles = (count) => Array.from({ length: count }, () => washer.next().value);
  const report = async ({ reports }) => {
    for (const { timeMs, watts } of reports)
      await peer.client.publishAsync('plugs/washer', JSON.stringify({ time: timeMs, watts }), { qos: 1 });
  };
  const [taught, later] = [cycles(4), cycles(4)];
  for (const cycle of taught) await report(cycle);
  await report({ reports: later[0].reports.splice(0, 1) });
  // A model that is made from some of the labels may stay, if the rest bring no real gain.
  clock.isPaused = true;
  const spans = taught.flatMap((cycle) => cycle.spans);
  for (const { label, fromMs, toMs } of spans) await peer.send('labels/washer', { label, from: fromMs, to: toMs });
  const accepted = taught.flatMap((cycle) => cycle.reports).length + 1 + spans.length;
  await expect.poll(async () => (await apiOf(gateway)('/api/tasks/t')).json()).toMatchObject({ accepted });
  clock.isPaused = false;
  await peer.settled({ profiles: { default: { classes: expect.arrayContaining(['washing', 'spinning', 'done']) } } });

  for (const cycle of later) await report(cycle);
  const ends = later.slice(0, -1).map(({ spans }) => spans.at(-1).fromMs);
  const doneIn = (changes) => changes.filter(({ label, previous }) => label === 'done' && previous);
  await expect.poll(() => doneIn(peer.all('changes/washer')).length).toBeGreaterThanOrEqual(ends.length);
  await peer.settled({});
  const done = doneIn(peer.all('changes/washer'));
  expect(done.map(({ previous }) => previous)).toEqual(ends.map(() => 'spinning'));
  for (const [at, { t }] of done.entries()) expect(Math.abs(t - ends[at])).toBeLessThan(120_000);

  const [from, to] = [later[1].spans[0].fromMs, later[1].spans[2].toMs];
  const [{ seconds }] = (await (await apiOf(gateway)(`/api/tasks/t/history?from=${from}&to=${to}`)).json()).devices;
  for (const { label, fromMs, toMs } of later[1].spans)
    expect(Math.abs(seconds[label] - (toMs - fromMs) / 1000)).toBeLessThan(200);

  const onDevice = async (readings) => {
    const options = { url, publicKey: gateway.publicKey, task: 't', device: 'd', streaming: false };
    const device = connectDevice({ ...options, rate: 0.1, channels: ['power'] });
    const heard = { changes: [], predictions: [] };
    device.on('change', (change) => heard.changes.push(change));
    device.on('prediction', (prediction) => heard.predictions.push(prediction));
    await expect.poll(() => device.model).toBeDefined();
    for (const { timeMs, watts } of readings) device.push([watts], timeMs);
    await device.close();
    return heard;
  };
  const reports = later.flatMap((cycle) => cycle.reports);
  const own = await onDevice(reports);
  expect(doneIn(own.changes)).toHaveLength(ends.length);

  // Readings that fall between two samples are held, and not interpolated.
  const samples = range(reports[0].timeMs, reports.at(-1).timeMs + 1, 10_000).map((timeMs) => ({
    timeMs,
    watts: reports.findLast((reading) => reading.timeMs <= timeMs).watts,
  }));
  expect(await onDevice(samples)).toEqual(own);
});

test('time moves on for a channel that holds, until its limit', async () => {
  const signal = { rate: 20, window: 8, channels: [{ name: 'power', hold: { seconds: 2 } }] };
  const gateway = await openGateway({ t: { signal, states: { minSeconds: 0.3 }, releases: { intervalSeconds: 0 } } });
  const peer = await connectPeer(gateway.addresses.mqtt, 't');
  const reading = (device, second, watts, label?) =>
    peer.send(`samples/${device}`, { t: START_MS + 1000 * second, rate: 20, channels: { power: [watts] }, label });
  for (let second = 0; second < 20; second++)
    await reading('teacher', second, (second % 10 < 5 ? 100 : 1) + (second % 3), second % 10 < 5 ? 'on' : 'off');
  await peer.settled({ releases: { default: expect.any(Number) } });

  await reading('plug', 0, 100);
  await expect.poll(() => peer.all('changes/plug')).toMatchObject([{ label: 'on', previous: null }]);
  // The last window of eight samples ends at the limit.
  await expect.poll(() => peer.all('predictions/plug').at(-1).t).toBe(START_MS + 2000 - 350);
  await reading('plug', 60, 1);
  await expect.poll(() => peer.all('changes/plug')).toMatchObject([{ label: 'on' }, { label: 'off', previous: 'on' }]);
  expect(peer.all('predictions/plug').filter(({ t }) => t > START_MS + 2000 && t < START_MS + 60_000)).toEqual([]);
});

test('two sources make one device of a plug and a sensor, in local time, and take no other device', async () => {
  const source = { format: 'json', timeField: 'Time', timeZone: 'Europe/Berlin' };
  const sources = [
    { ...source, topic: 'plugs/+device', devices: ['washer'], channels: { power: 'W' } },
    { ...source, topic: 'drum', device: 'washer', channels: { shaking: 'level' } },
  ];
  const signal = { rate: 1, window: 8, channels: ['power', 'shaking'].map((name) => ({ name, hold: true })) };
  const gateway = await openGateway({ t: { signal, sources } });
  const peer = await connectPeer(gateway.addresses.mqtt, 't');
  const publish = (topic, second, fields) =>
    peer.client.publishAsync(topic, JSON.stringify({ Time: `2026-07-01T12:00:${second}`, ...fields }), { qos: 1 });
  await publish('plugs/lamp', 10, { W: 9 });
  await publish('plugs/washer', 10, { W: 100 });
  await publish('drum', 11, { level: 3 });
  await publish('plugs/washer', 14, { W: 200 });
  await peer.settled({ accepted: 3, rejected: 0 });

  const { pieces } = await (await apiOf(gateway)('/api/tasks/t/devices/washer/signal?after=0')).json();
  expect(pieces[0].fromMs).toBe(Date.UTC(2026, 6, 1, 10, 0, 10));
  expect([0, 1].map((channel) => pieces.flatMap(({ values }) => values[channel]).slice(0, 5))).toEqual([
    [100, 100, 100, 100, 200],
    [null, 3, 3, 3, 3],
  ]);
});
