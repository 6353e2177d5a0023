import { expect, onTestFinished, test } from 'vitest';
import { openTask } from '../support/folded-task.ts';
import { FAULTS, misspelt, percentRightOn, SIZE, teachRuns, vectorRuns } from '../support/mistakes.ts';

const DEVICES = [0, 1, 2, 3, 4, 5, 6, 7].map((at) => `pump-${at}`);
const CLEAN = vectorRuns('another', 10, 1);

async function taughtFleet() {
  const fold = openTask({ vector: { size: SIZE } });
  onTestFinished(fold.close);
  const send = (runs) => {
    for (const { device, label, windows } of runs)
      for (const { values } of windows) fold.send('samples', device, { features: [...values], label });
  };
  send(DEVICES.flatMap((device) => vectorRuns(device, 2, 1)));
  const score = async (runs = CLEAN) => percentRightOn(await fold.release(), fold.task.plan.space, runs);
  expect([await score(), fold.status().warnings]).toEqual([100, []]);
  return Object.assign(fold, { sendRuns: send, score, released: () => fold.status().profiles.default.classes });
}

const spoiled = (runs, fault) =>
  runs.map((run) => ({ ...run, windows: run.windows.map((window) => ({ ...window, values: fault(window.values) })) }));

test('misspelt labels wait with the merge that they need, until an operator lets one in', async () => {
  const { sendRuns, send, score, status, released, command, release } = await taughtFleet();
  sendRuns(misspelt(vectorRuns('pump-0', 5, 1)));
  expect(await score()).toBe(100);
  expect(status().warnings).toHaveLength(20);
  expect(status().warnings[1]).toMatchObject({ code: 'similar-class', class: 'typo 1', like: 'pumping', count: 6 });
  const answers = CLEAN.flatMap(({ windows }) =>
    windows.map(({ values }) => send('samples', 'another', { features: [...values] }).prediction.label),
  );
  expect(answers.filter((label) => label.startsWith('typo'))).toEqual([]);

  command({ command: 'merge', classes: ['typo 0'], into: 'idle' });
  command({ command: 'admit', class: 'typo 1' });
  expect(status().warnings).toHaveLength(18);
  await release();
  expect(released()).toEqual(['idle', 'pumping', 'cavitating', 'dry', 'typo 1']);
});

test('a real new class is released with its first five examples', async () => {
  const { sendRuns, release, released, status } = await taughtFleet();
  sendRuns(vectorRuns('pump-0', 1, 1, ['new']).map((run) => ({ ...run, windows: run.windows.slice(0, 5) })));
  await release();
  expect([released().at(-1), status().warnings]).toEqual(['new', []]);
});

test('in a burst of misspelt labels, a short real class waits only for more examples', async () => {
  const { sendRuns, release, released } = await taughtFleet();
  const [run] = vectorRuns('pump-1', 1, 1, ['new']);
  sendRuns([...misspelt(vectorRuns('pump-0', 10, 1).slice(20)), { ...run, windows: run.windows.slice(0, 6) }]);
  await release();
  expect(released()).not.toContain('new');
  sendRuns([{ ...run, windows: run.windows.slice(6, 12) }]);
  await release();
  expect(released().slice(4)).toEqual(['new']);
});

test.for(['Idle', 'id le', 'ｉｄｌｅ', 'idle\u200b'])(
  'the name %j is warned of with its first example',
  async (label) => {
    const { send, status } = await taughtFleet();
    send('samples', 'pump-0', { features: Array(SIZE).fill(0), label });
    expect(status().warnings).toMatchObject([{ code: 'similar-name', class: label, like: 'idle' }]);
  },
);

test('stray classes give up their places to a real one', async () => {
  const { send, sendRuns, status, release, released } = await taughtFleet();
  for (let at = 0; at < 300; at++)
    send('samples', 'pump-0', { features: [...CLEAN[0].windows[0].values], label: `run ${at}` });
  sendRuns(vectorRuns('pump-1', 1, 1, ['new']));
  await release();
  expect(released()).toEqual(['idle', 'pumping', 'cavitating', 'dry', 'new']);
  expect(status()).toMatchObject({ rejected: 0, warnings: [{ code: 'stray-classes' }] });
});

test.for(Object.keys(FAULTS))('a flood from a device with the fault "%s" is set aside and named', async (fault) => {
  const fold = await taughtFleet();
  teachRuns(fold, spoiled(vectorRuns('ninth', 20, 1), FAULTS[fault]));
  expect(await fold.score()).toBe(100);
  expect(fold.status().warnings).toMatchObject([{ code: 'outlier-device', device: 'ninth' }]);
  fold.command({ command: 'forget', device: 'ninth' });
  await fold.release();
  expect(fold.status().warnings).toEqual([]);
});

test('a change across the whole fleet is followed', async () => {
  const { sendRuns, score, status } = await taughtFleet();
  const shift = (values) => values.map((value) => value + 12);
  for (const round of [2, 3, 4, 5]) sendRuns(DEVICES.flatMap((device) => spoiled(vectorRuns(device, 1, round), shift)));
  expect(await score(spoiled(CLEAN, shift))).toBeGreaterThan(97);
  expect(status().warnings.filter(({ code }) => code === 'outlier-device')).toEqual([]);
});
