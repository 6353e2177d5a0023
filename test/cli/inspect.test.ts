import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderOf } from '../recordings/support.ts';
import { type Outcome, whittle } from '../support/command.ts';
import { signalModel, tableModel } from './models.ts';

function inspect(model: Uint8Array, ...flags: string[]): Promise<Outcome> {
  return whittle('inspect', join(folderOf({ model }), 'model'), ...flags);
}

test('--json gives the size, the classes and the features', async () => {
  const model = tableModel(['low', 'high']);
  expect(JSON.parse((await inspect(model, '--json')).stdout)).toEqual({
    format: 1,
    bytes: model.length,
    release: { task: '', audience: '', number: 0 },
    classes: ['low', 'high'],
    columns: ['level'],
    signal: null,
    features: [{ name: 'level', relevance: 1 }],
  });
});

test('a model of raw samples shows what a device has to measure', async () => {
  const { stdout } = await inspect(signalModel());
  expect(stdout).toContain('raw samples at 50 Hz, in windows of 32 with a hop of 16\nChannels  ax\n');
  expect(stdout).toMatch(/\d+\.\d% {2}█{20} {2}ax\.\w+/);
});

test('control characters in names never reach the terminal', async () => {
  const classes = ['\x1b[2Jwiped', 'two\nlines\x9b\u202e'];
  const model = tableModel(classes);
  const [text, json] = [(await inspect(model)).stdout, (await inspect(model, '--json')).stdout];
  expect(text).toContain('\\u001b[2Jwiped, two\\u000alines\\u009b\\u202e\n');
  expect(json.replaceAll('\n', '')).toMatch(/^[ -~]+$/);
  expect(JSON.parse(json).classes).toEqual(classes);
});

test('a damaged model is refused with the cure', async () => {
  const { code, stderr } = await inspect(tableModel(['low', 'high']).subarray(0, -1));
  expect([code, stderr]).toEqual([1, expect.stringMatching(/model: the model is damaged.*Copy it again/)]);
});
