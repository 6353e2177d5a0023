// Stored models say, to the last printed digit, what they said to the code that made them.
import { expect, test } from 'vitest';
import { whittle } from '../support/command.ts';
import { fixture, readJson } from './support.ts';

const models = Object.entries({ '95b56a9': 1, 'format-2': 2 }).flatMap(([folder, format]) =>
  Object.entries(readJson(`${folder}/models.json`)).map(([name, said]) => [`${folder}/${name}`, format, said]),
);

test.for(models)('%s, of format %i, reads and predicts as it did', async ([name, format, said]) => {
  const [inspected, predicted] = await Promise.all([
    whittle('inspect', fixture(name), '--json'),
    whittle('predict', fixture(name), fixture(said.probe)),
  ]);
  expect(JSON.parse(inspected.stdout)).toMatchObject({ ...said.inspected, format });
  expect(predicted.stdout.trim().split('\n')).toEqual(said.predicted);
});
