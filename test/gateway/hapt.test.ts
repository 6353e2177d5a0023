import { expect, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { startMosquitto } from '../support/gateway.ts';
import { runHaptLoop } from '../support/hapt-loop.ts';
import { needsData } from '../support/needs.ts';

test.for([
  ['in recorded order through Mosquitto', 'recorded', 0.925],
  ['sorted by activity through the embedded broker', 'activity', 0.925],
])(
  'HAPT %s gives a small release that knows unseen subjects',
  { timeout: 300_000 },
  async ([name, order, accuracyMin], context) => {
    const folder = needsData(context, 'hapt');
    const broker = name.includes('Mosquitto') ? (await startMosquitto(context)).url : undefined;
    const { examples, windows, bytes, accuracy, online } = await runHaptLoop(folder, { order, broker });
    expect({ examples, windows }).toEqual({ examples: 7136, windows: 2877 });
    expect(bytes.length).toBeLessThanOrEqual(1024);
    expect(loadModel(bytes).features.length).toBeLessThanOrEqual(16);
    expect(accuracy).toBeGreaterThanOrEqual(accuracyMin);
    expect(online).toBeGreaterThanOrEqual(0.945);
  },
);

test('a seed repeats every release of a run', { timeout: 300_000 }, async (context) => {
  const folder = needsData(context, 'hapt');
  const [first, second] = await Promise.all([1, 2].map(() => runHaptLoop(folder, { seed: 2, subjects: 5 })));
  expect(first.releases.length).toBeGreaterThan(1);
  expect(second.releases).toEqual(first.releases);
});
