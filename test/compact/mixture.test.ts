import { expect, test } from 'vitest';
import { compact } from '../../src/index.ts';
import { clusters } from '../learn/clusters.ts';
import { filled } from '../learn/mixture/support.ts';

const stream = clusters({ perClass: 20 });

test('a mixture that is too large is refused for its size', () => {
  const learner = filled('median', stream, { dissimilarities: ['euclidean'] });
  expect(() => compact(learner, { maxBytes: 150 })).toThrow('fits the budget');
});

test('a mixture that the format cannot hold is not blamed on the budget', () => {
  // The gain is one over the mean squared distance, which here overflows a 32-bit float.
  const tiny = stream.map((example) => ({ ...example, values: example.values.map((value) => value * 1e-25) }));
  const learner = filled('median', tiny, { dissimilarities: ['euclidean'] });
  expect(() => compact(learner)).toThrow(/^the mixture cannot be stored.*bad parameters/);
});
