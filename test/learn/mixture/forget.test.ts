import { expect, test } from 'vitest';
import { restoreLearner } from '../../../src/learn/create.ts';
import type { Example, Learner } from '../../../src/learn/learner.ts';
import { fitMixture } from '../../../src/learn/mixture/fit.ts';
import type { MixtureSnapshot } from '../../../src/learn/mixture/snapshot.ts';
import { accuracyOf, clusters } from '../clusters.ts';
import { filled } from './support.ts';

const stream = clusters({ perClass: 40 });
const unseen = clusters({ perClass: 50, seed: 2 });
const isChosen = ({ id }: Example): boolean => id % 5 !== 0;

function copiesIn(learner: Learner<MixtureSnapshot>, examples: Example[]): Example[] {
  const supports = learner.snapshot().mixture.supports.map(String);
  return examples.filter(({ values }) => supports.includes(String(values)));
}

test.for(['median', 'relational'] as const)('a %s learner keeps no support that it was told to forget', (kind) => {
  const learner = filled(kind, stream, { dissimilarities: ['scaled'] });
  learner.adopt(fitMixture(learner.snapshot()), learner.classes);
  const copies = copiesIn(learner, stream).map(({ values }) => String(values));
  const accuracy = accuracyOf(learner, unseen);
  expect(copies).not.toEqual([]);

  const forgotten = learner.forget(({ values }) => copies.includes(String(values)));
  expect(copiesIn(learner, forgotten)).toEqual([]);
  expect(accuracyOf(learner, unseen)).toBeGreaterThan(accuracy - 0.1);
  expect(accuracyOf(restoreLearner(learner.snapshot()), unseen)).toBe(accuracyOf(learner, unseen));
});

test('nor a support whose example had already left the reservoir', () => {
  const learner = filled('median', stream, { examplesPerClass: 10 });
  learner.forget(isChosen);
  const remaining = learner.snapshot().reservoir.classes.flatMap(({ examples }) => examples);
  expect(
    copiesIn(learner, stream)
      .map(({ values }) => String(values))
      .sort(),
  ).toEqual(
    copiesIn(learner, remaining)
      .map(({ values }) => String(values))
      .sort(),
  );
});

test('the online learner keeps none among the prototypes of a young class', () => {
  const young = stream.filter(({ label }) => label === 'c0').slice(0, 3);
  const learner = filled('mixture', young, { prototypesPerClass: 3 });
  expect(copiesIn(learner, young)).toHaveLength(3);
  const forgotten = learner.forget(({ values }) => values[0] === young[0].values[0]);
  expect(copiesIn(learner, forgotten)).toEqual([]);
});
