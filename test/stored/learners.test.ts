// A gateway that starts from a saved learner knows what it did under the code that saved it.
import { expect, test } from 'vitest';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { fixture, readJson } from './support.ts';

/** The test asks after the first release, when a relational learner has been fitted. */
const fitted = { '95b56a9/relational.learner': readJson('95b56a9/relational-fitted.json') };

const learners = ['95b56a9', 'format-2'].flatMap((folder) =>
  Object.entries(readJson(`${folder}/learners.json`)).map(([name, said]) => [`${folder}/${name}`, said]),
);

async function startFrom(name: string, task: object) {
  const gateway = await openGateway({ t: { ...task, start: { learner: fixture(name) } } });
  return connectPeer(gateway.addresses.mqtt, 't');
}

test.for(learners)('%s counts and predicts as it did', async ([name, { task, status, messages, ...said }]) => {
  const predictions = fitted[name] ?? said.predictions;
  const peer = await startFrom(name, task);
  const { classes, profiles } = await peer.settled({ ...status, releases: { default: 1 } });
  expect(classes).toEqual(status.classes);
  expect(profiles.default.classes.toSorted()).toEqual(Object.keys(classes).sort());

  for (const message of messages) await peer.send('samples/d', message);
  await expect.poll(() => peer.all('predictions/d')).toHaveLength(predictions.length);
  expect(peer.all('predictions/d')).toMatchObject(
    predictions.map(({ confidence, ...rest }) => ({ ...rest, confidence: expect.closeTo(confidence, 2) })),
  );
});

test.for([
  ['95b56a9', 2],
  ['format-2', 1],
])('a learner of the other feature bank, from %s, serves a task of format %i', async ([folder, format]) => {
  const { task, status } = readJson(`${folder}/learners.json`)['sparse-signal.learner'];
  const peer = await startFrom(`${folder}/sparse-signal.learner`, { ...task, format });
  await peer.settled({ ...status, profiles: { default: { release: 1, format } } });
});
