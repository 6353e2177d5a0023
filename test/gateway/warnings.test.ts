import { expect, test } from 'vitest';
import { openGuarded } from '../support/access.ts';
import { connectPeer } from '../support/gateway.ts';
import { blobVectors } from '../support/gestures.ts';
import { apiOf } from '../support/rollouts.ts';

test('a warning is logged, measured and sent to its device once, and again when it comes back', async () => {
  const { gateway, url, log } = await openGuarded({ t: { vector: { size: 4 }, format: 2 } });
  const peer = await connectPeer(url, 't');
  const metrics = async () => (await apiOf(gateway)('/metrics')).text();
  const logged = () => log.filter(({ code }) => code === 'old-format');

  await peer.send('up/old/hello', {});
  const [{ message }] = (await peer.settled({ warnings: [{ code: 'old-format' }] })).warnings;
  await peer.send('samples/old', blobVectors(1)[0]);
  await peer.settled({ accepted: 1 });
  expect(logged()).toEqual([{ task: 't', code: 'old-format', device: 'old', count: 1, msg: message }]);
  expect(peer.all('errors/old')).toEqual([{ reason: 'value', error: message, route: 'samples', code: 'old-format' }]);
  expect(await metrics()).toContain('whittle_warnings{task="t",code="old-format"} 1');

  await peer.send('up/old/hello', { formats: [1, 2] });
  await peer.settled({ warnings: [] });
  expect(await metrics()).not.toContain('whittle_warnings{');
  await peer.send('up/old/hello', {});
  await expect.poll(() => [logged().length, peer.all('errors/old').length]).toEqual([2, 2]);
});
