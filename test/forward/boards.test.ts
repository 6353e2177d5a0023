// The shipped sketches on an emulated Mega 2560, whose only way out is its UART.
import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Transform } from 'node:stream';
import { afterAll, expect, test } from 'vitest';
import { simulateWearer } from '../../simulator/body.ts';
import { BODY_SIGNAL } from '../../simulator/recording.ts';
import { below, createRandom } from '../../src/learn/random.ts';
import { loadModel } from '../../src/model/model.ts';
import { builtOnce } from '../c/built.ts';
import { buildSketch, startBoard } from '../c/sketches.ts';
import { scratchFolder } from '../support/command.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { needsProgram } from '../support/needs.ts';
import { plugIn, startForward } from './support.ts';

const TASKS = {
  har: {
    format: 2,
    signal: BODY_SIGNAL,
    releases: { intervalSeconds: 0 },
    profiles: { default: { maxBytes: 512, features: 8 } },
  },
};
const ACTIVITIES = ['walking', 'laying', 'standing'] as const;
const emulatorOf = builtOnce('run-board');

/** The sketch holds the gateway's key, so the tests share a build and a signing key. */
const folder = mkdtempSync(join(tmpdir(), 'whittle-test-'));
afterAll(() => rmSync(folder, { recursive: true }));
const signingKey = join(folder, 'key.pem');
writeFileSync(signingKey, generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }));
let runtimeSketch: ReturnType<typeof buildSketch>;

/** Changes one byte in `period`, on average, and none without one. */
function noise(name: string, period?: number) {
  const random = createRandom(name);
  const line = Object.assign(
    new Transform({
      transform(chunk: Buffer, _, done) {
        const sent = chunk.map((byte) =>
          period && below(random, period) === 0 ? byte ^ (1 + below(random, 255)) : byte,
        );
        line.damaged += sent.filter((byte, at) => byte !== chunk[at]).length;
        done(null, sent);
      },
    }),
    { damaged: 0 },
  );
  return line;
}

async function connect(context, url: string, image: string, period?: number) {
  needsProgram(context, 'simavr');
  const port = await plugIn(context);
  const forward = startForward(port.path, '--task', 'har', '--device', 'mega', '--broker', url);
  const board = startBoard(await emulatorOf(context), image);
  await forward.says('Opened');
  const [up, down] = [noise('up', period), noise('down', period)];
  board.uart.output.pipe(up).pipe(port.input);
  port.output.pipe(down).pipe(board.uart.input);
  const wearer = simulateWearer(1, 0);
  const perform = (activity, seconds: number) => board.move(wearer.perform(activity, seconds).samples);
  return { forward, up, down, perform };
}

test.for([
  { line: 'clean', period: undefined },
  { line: 'noisy', period: 1000 },
])(
  'the runtime is taught two classes and then a third over a $line line, and runs each release',
  async ({ period }, context) => {
    const gateway = await openGateway(TASKS, { signingKey });
    runtimeSketch ??= buildSketch(context, folder, 'mpu6050_serial', { key: gateway.publicKey });
    const { image } = await runtimeSketch;
    const peer = await connectPeer(gateway.addresses.mqtt, 'har');
    const { forward, up, down, perform } = await connect(context, gateway.addresses.mqtt, image, period);
    const released = () => peer.raw('models/default').map((bytes) => loadModel(bytes));
    const running = () => [...forward.shown.stderr.matchAll(/runs release (\d+)/g)].map(([, number]) => Number(number));
    const predicted = () => forward.shown.stdout.trim().split('\n').at(-1).split(' ')[0];
    const performUntil = async (activity, isDone: () => boolean) => {
      for (let second = 0; !isDone(); second += 2) {
        if (second > 240) throw new Error(`it did not get there:\n${forward.shown.stderr}`);
        await perform(activity, 2);
      }
    };

    for (const [at, activity] of ACTIVITIES.entries()) {
      await perform(activity, 0.5);
      await forward.teach(activity);
      await performUntil(activity, () => peer.status()?.classes[activity] >= 6);
      await forward.teach('');
      if (at === 0) continue;
      const knowsAll = ({ classes, release }) => classes.length === at + 1 && release.number === running().at(-1);
      await performUntil(activity, () => released().some(knowsAll));
      for (const known of ACTIVITIES.slice(0, at + 1)) await performUntil(known, () => predicted() === known);
    }

    expect(released().map(({ release }) => release.number)).toEqual(expect.arrayContaining(running()));
    expect(await forward.stop()).toBe(0);
    const { stderr } = forward.shown;
    expect(stderr).not.toContain('refused');
    if (period)
      expect([stderr.includes('noise on the line'), up.damaged > 20, down.damaged > 0]).toEqual([true, true, true]);
    else expect(stderr).toMatch(/board: Ready.*lost 0 to noise/s);
    expect(stderr.includes('warning')).toBe(Boolean(period));
  },
);

test('the sketch that only prints is a device, at the rate of its own clock', async (context) => {
  const gateway = await openGateway(TASKS);
  const { image } = await buildSketch(context, scratchFolder(), 'mpu6050_print');
  const peer = await connectPeer(gateway.addresses.mqtt, 'har');
  const { forward, perform } = await connect(context, gateway.addresses.mqtt, image);
  await forward.teach('walking');
  await perform('walking', 6);
  await forward.says('Reading "ax", "ay", "az", "gx", "gy", "gz" at 50 Hz, by its clock');
  await expect.poll(() => peer.status()?.classes).toEqual({ walking: 3 });
});

test('that sketch also builds for an Uno', async (context) => {
  const { report } = await buildSketch(context, scratchFolder(), 'mpu6050_print', { board: 'uno' });
  expect(report).toMatch(/Maximum is 2048 bytes/);
});
