// `whittle forward` with boards that only print.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadModel } from '../../src/model/model.ts';
import { openGuarded } from '../support/access.ts';
import { COMMAND, run, scratchFolder, whittle } from '../support/command.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { needsData } from '../support/needs.ts';
import { plugIn, startForward } from './support.ts';

const TASKS = {
  wrist: { signal: { rate: 50, window: 32, hop: 16, channels: ['ax', 'ay', 'az'] } },
  tank: { vector: { names: ['level', 'flow'] } },
};
const linesOf = (count: number, lineAt: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => `${lineAt(at)}\r\n`).join('');

async function open(task = 'wrist') {
  const { mqtt: url } = (await openGateway(TASKS)).addresses;
  const flags = ['--task', task, '--device', 'uno', '--broker', url];
  const pipe = (input: string, ...more: string[]) =>
    run(process.execPath, [COMMAND, 'forward', '-', ...flags, ...more], { input });
  return { url, flags, pipe, peer: await connectPeer(url, task) };
}

test.for([
  { name: 'serial-named', rows: 300, skipped: 2, examples: [16, 17] },
  { name: 'serial-reset', rows: 500, skipped: 14, examples: [28, 29] },
])(
  'a port that prints $name, and is replugged midway, teaches its classes',
  async ({ name, rows, skipped, examples }, context) => {
    const [still, walk] = ['still', 'walk'].map((label) =>
      readFileSync(join(needsData(context, '../cases'), name, `${label}.txt`), 'utf8'),
    );
    const { flags, peer } = await open();
    let port = await plugIn(context);
    const forward = startForward(port.path, ...flags, '--rate', '50', '--label', 'still');
    await forward.says('Opened');
    const middle = still.indexOf('\n', still.length / 2) + 1;
    port.input.write(`Booting...\r\n${still.slice(0, middle)}0.0`);
    await expect.poll(() => peer.status()?.classes.still).toBeGreaterThanOrEqual(Math.floor(rows / 32) - 1);
    await port.unplug();
    await forward.says('is gone');

    port = await plugIn(context, port.path);
    await forward.says('Opened');
    port.input.write(`Booting...\r\n${still.slice(middle)}`);
    await expect.poll(() => peer.status().classes.still).toBe(examples[0]);
    await forward.teach('walk');
    port.input.write(walk);
    await expect.poll(() => peer.status().classes).toEqual({ still: examples[0], walk: examples[1] });

    await forward.says('Running release');
    for (const [label, text] of Object.entries({ still, walk })) {
      const taught = peer.status().classes[label];
      await forward.teach(label);
      port.input.write(text);
      await expect.poll(() => peer.status().classes[label]).toBeGreaterThanOrEqual(taught + rows / 16 - 3);
      await expect.poll(() => forward.shown.stdout).toMatch(new RegExp(`${label} \\d+%\\n$`));
    }
    expect(loadModel(peer.raw('models/default').at(-1)).classes.toSorted()).toEqual(['still', 'walk']);
    expect(await forward.stop()).toBe(0);
    expect(forward.shown.stderr).toContain(`samples, and skipped ${skipped} lines.`);
  },
);

test('the rate of a port is measured', async (context) => {
  const { flags } = await open();
  const port = await plugIn(context);
  const forward = startForward(port.path, ...flags);
  await forward.says('Opened');
  const startMs = performance.now();
  let printed = 0;
  const sketch = setInterval(() => {
    for (; printed < (performance.now() - startMs) / 5; printed++)
      port.input.write('X = 0.1 g  Y = 0.2 g  Z = 1.0 g\n');
  }, 10);
  await forward.says('in order').finally(() => clearInterval(sketch));
  expect(Number(/at ([\d.]+) Hz, as measured/.exec(forward.shown.stderr)[1]) / 200).toBeCloseTo(1, 0);
});

describe('standard input', () => {
  test('is all acknowledged at the end, with chatter and half lines counted', async () => {
    const { pipe, peer } = await open();
    const input = `Booting...\n,0.98\n${linesOf(12_000, (at) => `${at % 7} ${at % 5} 1`)}rst:0x1 (POWERON_RESET)\n1 2 3`;
    const { code, stderr } = await pipe(input, '--label', 'still');
    expect(stderr).toContain('at 50 Hz, as assumed');
    expect(stderr).toContain('Read 12,001 samples, and skipped 3 lines. The gateway acknowledged 481 messages.');
    expect(code).toBe(0);
    await peer.settled({ classes: { still: 749 }, gaps: 0, rejected: 0 });
  });

  test('may hold vectors', async () => {
    const { pipe, peer } = await open('tank');
    expect(
      (
        await pipe(
          linesOf(6, (at) => `flow:3,level:0.${at}`),
          '--label',
          'low',
        )
      ).code,
    ).toBe(0);
    await peer.settled({ classes: { low: 6 } });
  });

  test('is followed when the sketch starts to print something else', async () => {
    const { pipe } = await open();
    const { stderr } = await pipe(
      linesOf(70, () => 'ox:1,oy:2,oz:3') + linesOf(300, (at) => `${20 * at},0,0,1`),
      '--rate',
      '50',
    );
    expect(stderr).toMatch(/"ox", "oy", "oz" are taken as.*by its clock.*Read 370 samples, and skipped 0 lines/s);
  });

  test.for([
    [
      linesOf(20, () => '1,2,3,4,5'),
      'a sample has 5 numbers, but the task has 3 channels, "ax", "ay", "az". Say which',
    ],
    [linesOf(20, () => 'hello'), 'no line is made of numbers'],
    [
      Buffer.from(
        linesOf(20, () => '1,2,3'),
        'utf16le',
      ),
      'what comes is not text. Save it as UTF-8',
    ],
    ['', 'no line has come'],
  ])('that gives no sample is an error that says why (%#)', async ([input, why]) => {
    const { code, stderr } = await (await open()).pipe(input as string);
    expect([code, stderr]).toEqual([1, expect.stringContaining(`whittle: nothing was sent: ${why}`)]);
  });

  test("goes under a device's own credential, and under no other name", async () => {
    const { gateway, secrets } = await openGuarded(TASKS, { uno: 'device' });
    const url = gateway.addresses.mqtt.replace('//', `//uno:${secrets.uno}@`);
    const send = (device: string) =>
      run(process.execPath, [COMMAND, 'forward', '-', '--task', 'wrist', '--device', device, '--broker', url], {
        input: linesOf(50, () => '0,0,1'),
      });
    expect(await send('uno')).toMatchObject({ code: 0, stderr: expect.stringContaining('acknowledged 2 messages') });
    expect(await send('mega')).toMatchObject({ code: 1, stderr: expect.stringContaining('may not speak for "mega"') });
  });
});

test('a port or a task that is not there is an error at once', async () => {
  const { url, flags } = await open();
  const missing = join(scratchFolder(), 'ttyUSB9');
  expect(await whittle('forward', missing, ...flags)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('there is no such port'),
  });
  const { stderr } = await whittle('forward', '-', '--task', 'wirst', '--device', 'uno', '--broker', url);
  expect(stderr).toContain('no gateway serves the task "wirst"');
});

test('without a port, it lists them', async () => {
  expect(await whittle('forward')).toMatchObject({ code: 0, stdout: expect.stringMatching(/tty|COM|no serial port/) });
});
