import { readdirSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { Fleet } from '../../simulator/fleet.ts';
import { SOURCES, simulateSegments } from '../../simulator/sources.ts';
import { DemoState } from '../../src/cli/demo/state.ts';
import { render } from '../../src/cli/demo/view.ts';
import { thresholdModel } from '../device/support.ts';
import { start } from '../simulator/running.ts';
import { scratchFolder, whittle } from '../support/command.ts';

test('the demo releases, measures, learns a late class, and cleans up after Ctrl-C', async () => {
  const demo = start('demo', '--state', scratchFolder());
  await expect.poll(demo.stdout).toMatch(/new class: walking_downstairs\n.*release \d+: \d+ features, 6 classes/s);
  await expect
    .poll(demo.stdout)
    .toMatch(/runs on \d+ of \d+ devices, and is [\d.]+% right on [\d,]+ windows of unseen wearers/);
  expect(await demo.interrupt()).toBe(0);

  expect(demo.stdout()).toMatch(/^Whittle demo on simulated body motion. Task har, broker mqtt:\/\/127.0.0.1:\d+\n/);
  expect(demo.stdout()).toBe(stripVTControlCharacters(demo.stdout()));
  expect(demo.stderr()).toBe('');
  expect(readdirSync(demo.temporary)).toEqual([]);
});

test('a demo that ends before any release fails', async () => {
  expect(await whittle('demo', '--seconds', '0.01', '--state', scratchFolder())).toMatchObject({
    code: 1,
    stderr: 'whittle: the demo ended before a model was released. Give it 10 seconds or more\n',
  });
});

test('a folder without HAPT is named', async () => {
  const folder = scratchFolder();
  expect(await whittle('demo', '--hapt', folder)).toEqual({
    code: 1,
    stdout: '',
    stderr: `whittle: ${folder} holds no RawData/labels.txt. Give the folder that HAPT was unpacked into\n`,
  });
});

function stateWithRelease(): DemoState {
  const fleet = new Fleet({ task: 't' });
  const state = new DemoState(
    {
      title: 'simulated body motion',
      subjects: 'wearers',
      bankSize: 236,
      broker: 'mqtt://127.0.0.1:1883',
      task: 't',
      folder: 'whittle-demo',
      dashboard: `http://127.0.0.1:40000/#token=${'x'.repeat(32)}`,
    },
    fleet,
  );
  const [segment] = simulateSegments(SOURCES.body, { seed: 1, subjects: 1, rounds: 1 });
  state.setTestSegments(['low', 'high', '階段を下りる'].map((label) => ({ ...segment, subject: 'unseen', label })));
  state.addRelease({ bytes: thresholdModel('a.mean'), reason: 'first model' });
  for (const label of ['low', 'low', 'low', 'high']) {
    fleet.emit('prediction', { subject: 'unseen', truth: 'low', label, release: 1 });
  }
  fleet.emit('prediction', { subject: 'training', truth: 'low', label: 'low', release: 1 });
  return state;
}

test('the view counts unseen wearers alone, and shows what has not been taught', () => {
  const picture = stripVTControlCharacters(render(stateWithRelease(), { columns: 80, rows: 23 }).join('\n'));
  expect(picture).toMatch(/75\.0% on unseen wearers +release 1 +1 of 236 features, \d+ bytes/);
  expect(picture).toMatch(/a\.mean 100% ━+/);
  expect(picture).toContain('not taught yet');
});

test('the view stays inside a terminal of any size', () => {
  const state = stateWithRelease();
  for (const columns of [24, 40, 75, 76, 80, 200]) {
    for (const rows of [1, 9, 23, 60]) {
      const lines = render(state, { columns, rows });
      expect(lines.length).toBeLessThanOrEqual(rows);
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(columns);
    }
  }
});
