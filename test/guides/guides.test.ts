import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { C_ROOT } from '../support/c.ts';
import { needsProgram } from '../support/needs.ts';
import { follow, GUIDES, patternOf, stepsOf } from './follow.ts';

/** The share of `whittle predict`'s windows that have the label which the simulated recording has at their middle. */
function accuracyOf(output: string, recording: string): number {
  const labels = parse(readFileSync(join(recording, 'labels.csv')), { columns: true });
  const samples = readFileSync(join(recording, 'samples.csv'), 'utf8').split('\n');
  const windows = parse(output.slice(output.indexOf('first_row')), { columns: true, cast: true });
  const right = windows.filter(({ first_row, last_row, label }) => {
    const middleMs = Number.parseFloat(samples[Math.round((first_row + last_row) / 2)]);
    return labels.findLast(({ time_ms }) => Number(time_ms) <= middleMs).label === label;
  });
  return right.length / windows.length;
}

const percentAfter = (name: string, output: string) => Number(output.match(`${name} +([\\d.]+)%`)?.[1]);

test('every guide has a test here', () => {
  expect(readdirSync(GUIDES).sort()).toEqual(['appliance.md', 'machine.md', 'wearable.md', 'your-files.md']);
});

test('the wearable guide ends with C that knows all three gestures', async (context) => {
  for (const program of ['bash', 'timeout', 'mosquitto_pub', 'mosquitto_sub', 'cc']) needsProgram(context, program);
  const { folder, shell } = await follow('wearable.md', /^node try.mjs$/);

  expect(statSync(join(folder, 'wrist.model')).size).toBeLessThanOrEqual(800);
  await shell(`cc -std=c99 -I firmware "${C_ROOT}/examples/classify/classify.c" firmware/*.o -lm -o classify`);
  for (const gesture of ['wave', 'shake', 'stir']) {
    const print = `import { perform } from './sensor.mjs'; for (const s of perform('${gesture}', 10)) console.log(s.join())`;
    const labels = await shell(`node --input-type=module -e "${print}" | ./classify wrist.model | uniq`);
    expect(labels).toBe(`${gesture}\n`);
  }
});

test('the appliance guide ends with a washer that is done once in each wash', async (context) => {
  for (const program of ['bash', 'timeout', 'mosquitto_pub', 'mosquitto_sub']) needsProgram(context, program);
  const { shell, outputOf } = await follow('appliance.md', /^(whittle (status|history)|mosquitto_sub)/);

  const sensor = JSON.parse(outputOf('homeassistant/sensor'));
  expect(sensor.options).toEqual(['done', 'spinning', 'washing']);
  const history = await shell('whittle history --task laundry --from 2026-03-01T17:50Z --to 2026-03-01T21:50Z --json');
  expect(
    JSON.parse(history)
      .devices[0].entries.map(({ label }) => label)
      .join(' '),
  ).toBe('washing spinning done washing spinning done');
  await expect
    .poll(async () => JSON.parse(await shell(`mosquitto_sub -t ${sensor.state_topic} -C 1`)))
    .toEqual({ label: 'done' });
});

test('the machine guide finds the faults of a pump that it never saw', async (context) => {
  needsProgram(context, 'bash');
  const { folder, shell, outputOf } = await follow('machine.md');

  const pump = join(folder, 'other/simulated-pump01');
  expect(accuracyOf(outputOf('whittle predict'), pump)).toBeGreaterThan(0.8);
  expect(percentAfter('agreement', outputOf('--withhold-labels'))).toBeGreaterThan(75);
  expect(accuracyOf(await shell('whittle predict tuned.model other'), pump)).toBeGreaterThan(0.8);
});

test('the guide to your own files makes a model within its budget that suits a new person', async (context) => {
  needsProgram(context, 'bash');
  const { folder, shell, outputOf } = await follow('your-files.md', /^whittle status$/);

  expect(percentAfter('Accuracy', outputOf('whittle evaluate'))).toBeGreaterThan(75);
  expect(readFileSync(join(folder, 'report.html'), 'utf8')).toContain('walking_upstairs');
  expect(statSync(join(folder, 'wrist.model')).size).toBeLessThanOrEqual(600);
  expect(accuracyOf(outputOf('whittle predict'), join(folder, 'newcomer/simulated01'))).toBeGreaterThan(0.7);
  expect(readdirSync(join(folder, 'firmware'))).toContain('whittle_first_boot.h');
  expect(Number(outputOf('whittle status').match(/in (\d+) bytes/)?.[1])).toBeLessThanOrEqual(600);
  const replayed = await shell('whittle replay newcomer --task har --label label --withhold-labels');
  expect(percentAfter('agreement', replayed)).toBeGreaterThan(65);
});

describe('the runner', () => {
  test.each([
    ['an unknown language', '```python\nprint(1)\n```'],
    ['no language', '```\nls\n```'],
    ['an indented block', 'Run:\n\n    ls'],
    ['a block in a list', '- Run:\n\n  ```sh\n  ls\n  ```'],
    ['HTML', '<pre>ls</pre>'],
    ['a file without a name', 'Save this:\n\n```yaml\na: 1\n```'],
    ['output without a command', '```text\nhello\n```'],
    ['a gateway among other commands', '```sh\nwhittle serve &\nls\n```'],
  ])('refuses %s', (_, markdown) => {
    expect(() => stepsOf(markdown)).toThrow(/not understood|cannot be run/);
  });

  test('lets output differ only where the guide leaves something out', () => {
    const pattern = patternOf('Size … bytes\n…\n(done)');
    expect('Size 5 bytes\na\nb\n(done)\n').toMatch(pattern);
    expect('Size 5 bits\n(done)\n').not.toMatch(pattern);
    expect('Size 5 bytes\n(done)\nmore\n').not.toMatch(pattern);
  });
});
