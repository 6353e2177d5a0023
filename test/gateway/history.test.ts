import { expect, test } from 'vitest';
import { connectPeer, openGateway } from '../support/gateway.ts';

const WAND = { signal: { rate: 50, channels: ['ax', 'ay', 'az'] }, events: true };
const flick = (t: number, label = 'flick') => ({ t, end: t + 700, label, confidence: 0.9 });

async function listen(url: string, task: string) {
  const peer = await connectPeer(url, task);
  await peer.client.subscribeAsync([`whittle/${task}/events/+`, `whittle/${task}/changes/+`], { qos: 1 });
  return peer;
}

test('what a device detects is counted and passed on once, and its state is retained', async () => {
  const { addresses } = await openGateway({ wand: WAND });
  const peer = await listen(addresses.mqtt, 'wand');
  for (const event of [flick(1000), flick(2000, 'tap'), flick(1000), flick(3000)]) await peer.send('up/a/event', event);
  await peer.send('up/b/event', flick(1000));
  await peer.send('up/b/event', { ...flick(5000), end: 1 });
  for (const [t, label] of [
    [0, 'spin'],
    [9000, 'spin'],
    [480_000, 'done'],
  ])
    await peer.send('up/a/change', { t, label });

  const done = { t: 480_000, label: 'done', previous: 'spin', previousSeconds: 480 };
  await expect
    .poll(() => peer.all('changes/a'))
    .toEqual([{ t: 0, label: 'spin', previous: null, previousSeconds: null }, done]);
  expect(peer.all('events/a')).toEqual([
    { ...flick(1000), count: 1 },
    { ...flick(2000, 'tap'), count: 1 },
    { ...flick(3000), count: 2 },
  ]);
  expect(peer.all('events/b')).toEqual([{ ...flick(1000), count: 1 }]);
  expect(peer.all('errors/b')).toMatchObject([{ error: '"end" cannot be before "t"' }]);
  const later = await listen(addresses.mqtt, 'wand');
  await expect.poll(() => later.all('changes/a')).toEqual([done]);
  expect(later.all('events/a')).toEqual([]);
});

test('predictions do not crowd events out', async () => {
  const { addresses } = await openGateway({ t: { vector: { size: 1 } } });
  const peer = await listen(addresses.mqtt, 't');
  const counts = Array.from({ length: 300 }, (_, at) => at + 1);
  await Promise.all(
    counts.flatMap((at) => [peer.send('up/a/event', flick(1000 * at)), peer.send('samples/a', { features: [at] })]),
  );
  await expect.poll(() => peer.all('events/a').map(({ count }) => count)).toEqual(counts);
  await expect.poll(() => peer.all('predictions/a').length).toBe(300);
});
