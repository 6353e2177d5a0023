import { randomLcg } from 'd3-random';
import { expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { openTask } from '../support/folded-task.ts';
import { nonFiniteIn } from '../support/non-finite.ts';

const KINDS = {
  vector: { inputs: { vector: { size: 6 } }, length: 6, wrap: (features) => ({ features }) },
  signal: {
    inputs: { signal: { rate: 50, window: 16, hop: 16, channels: ['x'] } },
    length: 16,
    wrap: (x) => ({ channels: { x } }),
  },
};

const cases = [
  ...['sparse', 'mixture', 'median', 'relational'].map((learner) => [learner, 'vector', 1]),
  ['sparse', 'vector', 0.05],
  ['sparse', 'signal', 0.05],
  ['sparse', 'signal', 1],
  ['relational', 'signal', 1],
];

test.for(cases)(
  'the %s learner of a %s task stays finite when %s of its input is extreme',
  async ([type, kind, share]) => {
    const { inputs, length, wrap } = KINDS[kind];
    const limit = kind === 'signal' ? 1e12 : ['median', 'relational'].includes(type) ? 1e15 : 1e30;
    const folded = openTask({ ...inputs, learner: { kind: type } });
    onTestFinished(folded.close);
    const random = randomLcg(0.3);
    const extremes = [limit, -limit, limit / 3, 1e-44, -1e-30, 0];
    const predictions = Array.from({ length: 80 }, (_, index) => {
      const isExtreme = random() < share;
      const value = () => (isExtreme ? extremes[Math.floor(6 * random())] : 1e-3 * ((index % 2) + random()));
      const message = { ...wrap(Array.from({ length }, value)), label: 'ab'[index % 2] };
      return folded.send('samples', 'd', message)?.prediction;
    });
    const model = loadModel(await folded.release());
    expect(folded.status()).toMatchObject({ rejected: 0, learned: 80 });

    expect(folded.send('samples', 'd', wrap(new Array(length).fill(2 * limit))).error.reason).toBe('value');

    const probe = Array.from({ length }, (_, at) => extremes[at % 3]);
    const released = kind === 'vector' ? model.predict(probe) : probe.map((sample) => model.push([sample])).at(-1);
    const online = folded.send('samples', 'd', wrap(probe)).prediction;
    const snapshot = folded.task.trainer.learner.snapshot();
    expect(nonFiniteIn({ predictions, online, snapshot, confidence: released.confidence })).toEqual([]);
  },
);
