// The package that `whittle export --python` writes, once pip has installed it.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { simulateWearer } from '../../simulator/body.ts';
import { simulateWrist } from '../../simulator/gestures.ts';
import { BODY_SIGNAL, rowsOf } from '../../simulator/recording.ts';
import { loadModel } from '../../src/model/model.ts';
import { wristModel } from '../c/events.ts';
import { sharedHaptModel } from '../c/hapt.ts';
import { randomModel, vectorInputs } from '../c/models.ts';
import { openGuarded } from '../support/access.ts';
import { runOrThrow } from '../support/c.ts';
import { COMMAND } from '../support/command.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { sharedHapt } from '../support/hapt.ts';
import { needsData, needsProgram, needsPython } from '../support/needs.ts';

const folder = mkdtempSync(join(tmpdir(), 'whittle-test-'));
afterAll(() => rmSync(folder, { recursive: true }));
let installed: Promise<unknown>;

async function install(python: string) {
  await runOrThrow(process.execPath, [COMMAND, 'export', '--python', '--out', join(folder, 'source')]);
  const offline = ['--no-index', '--no-deps', '--no-build-isolation'];
  await runOrThrow(python, ['-m', 'pip', 'install', ...offline, '--target', folder, join(folder, 'source')]);
}

/** Runs each statement in one interpreter, with `given` at hand, and gives what it left in `result`. */
const INTERPRETER = `
import dataclasses, json, sys
from whittle_edge import *
for line in sys.stdin:
    code, given = json.loads(line)
    result = None
    try:
        exec(code)
    except ValueError as error:
        result = f"{type(error).__name__}: {error}"
    print(json.dumps(result, default=dataclasses.asdict), flush=True)
`;

async function startPython(context) {
  needsProgram(context, 'cc');
  const python = needsPython(context, ['pip', 'setuptools', 'wheel', 'paho.mqtt', 'cryptography']);
  installed ??= install(python);
  await installed;
  const child = spawn(python, ['-c', INTERPRETER], { cwd: folder });
  onTestFinished(() => void child.kill('SIGKILL'));
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  const run = async (code: string, given = undefined) => {
    child.stdin.write(`${JSON.stringify([code, given])}\n`);
    const { value } = await replies.next();
    if (value === undefined) throw new Error(log);
    return JSON.parse(value);
  };
  return { run, log: () => log };
}

const listed = (segment) => Array.from(rowsOf(segment), (row) => [...row]);

test.for([1, 2])("it gives TypeScript's answers on HAPT's unseen subjects, in format %i", async (format, context) => {
  const data = needsData(context, 'hapt');
  const { run } = await startPython(context);
  const model = loadModel(await sharedHaptModel(data, format));
  const about = await run('model = Model(bytes(given)); result = [model.classes, model.columns, model.rate]', [
    ...model.bytes,
  ]);
  expect(about).toEqual([model.classes, model.columns, 50]);

  const [answers, expected] = [[], []];
  for (const segment of await sharedHapt(data, 'unseen')) {
    const code = `
import array, base64
values = array.array("f", base64.b64decode(given))
model.reset()
result = list(filter(None, [model.push(values[at : at + 6]) for at in range(0, len(values), 6)]))`;
    answers.push(...(await run(code, Buffer.from(segment.samples.slice().buffer).toString('base64'))));
    model.reset();
    expected.push(...listed(segment).flatMap((row) => model.push(row) ?? []));
  }
  expect(answers.length).toBe(2877);
  expect(answers).toEqual(expected.map(({ label, confidence }) => ({ label, confidence })));
});

test('a model takes vectors and names, reports events, and names what is wrong', async (context) => {
  const { run } = await startPython(context);
  const bytes = randomModel(vectorInputs(4, [3, 1]));
  const { label, confidence } = loadModel(bytes).predict([9, Number.NaN, 9, 0.25]);
  await run('model = Model(bytes(given))', [...bytes]);
  expect(await run('result = [model.push([9, None, 9, 0.25]), model.push({"v3": 0.25, "v1": float("inf")})]')).toEqual([
    { label, confidence },
    { label, confidence },
  ]);
  expect(await run('model.push([1])')).toBe('ValueError: expected 4 values but got 1');
  expect(await run('model.push({"v3": 1})')).toContain('lacks "v1"');
  expect(await run('Model(bytes(given))', [...bytes.with(40, 99)])).toBe('ModelError: the model cannot run: checksum');

  const { samples } = simulateWrist(1).perform([1, 'flick', 1.5, 'tap', 1.5, 'flick', 1.5]);
  const code = `
model, result = Model(bytes(given[0])), []
model.on_event = result.append
for at in range(0, len(given[1]), 3): model.push(given[1][at : at + 3])`;
  expect(await run(code, [[...wristModel()], [...samples]])).toMatchObject([
    { label: 'flick', count: 1 },
    { label: 'tap', count: 1 },
    { label: 'flick', count: 2 },
  ]);
});

const TASKS = { har: { format: 2, signal: BODY_SIGNAL, releases: { intervalSeconds: 0 } } };
const CONNECT =
  'releases = []; device = Device(given.pop("url"), **given, task="har", device="pi", on_release=releases.append)';
const wearer = simulateWearer(1, 0);
const perform = (run, activity, label: string | null = activity) =>
  run('device.label(given[0]); result = [p.label for p in map(device.push, given[1]) if p]; device.flush()', [
    label,
    listed(wearer.perform(activity, 12)),
  ]);
const options = { channels: BODY_SIGNAL.channels, rate: 50 };

test('a device logs in, is taught, takes a release live, and starts from it with no gateway', async (context) => {
  const { run, log } = await startPython(context);
  const { gateway, secrets } = await openGuarded(TASKS, { pi: 'device' });
  const login = { ...options, url: gateway.addresses.mqtt, public_key: gateway.publicKey };
  await run(CONNECT, { ...login, secret: secrets.pi });
  expect(await perform(run, 'walking')).toEqual([]);
  await perform(run, 'laying');
  await expect.poll(() => run('result = releases and sorted(releases[-1].classes)')).toEqual(['laying', 'walking']);
  for (const activity of ['walking', 'laying']) expect((await perform(run, activity, null)).at(-1)).toBe(activity);
  await run('device.close()');
  expect(log()).toBe('');

  await gateway.close();
  await run('device = Device(given.pop("url"), **given, task="har", device="pi", model=releases[-1].data)', login);
  const code = 'result = [[p.label for p in map(device.push, given) if p][-1], device.online, device.flush(0)]';
  expect(await run(code, listed(wearer.perform('walking', 6)))).toEqual(['walking', false, false]);
});

test("a device refuses another key's release, and does not run one at the wrong rate", async (context) => {
  const { run, log } = await startPython(context);
  const gateway = await openGateway(TASKS);
  const peer = await connectPeer(gateway.addresses.mqtt, 'har');
  const stranger = (await openGateway(TASKS)).publicKey;
  await run(CONNECT, { ...options, url: gateway.addresses.mqtt, public_key: stranger });
  for (const activity of ['walking', 'laying']) await perform(run, activity);
  await expect.poll(log).toContain('a release was refused: signature');
  expect(await run('result = device.model; device.close()')).toBeNull();
  await peer.settled({ gaps: 0, rejected: 0 });

  await run(CONNECT, { ...options, rate: 100, url: gateway.addresses.mqtt, public_key: gateway.publicKey });
  await expect.poll(() => run('result = len(releases)')).toBeGreaterThan(0);
  expect(await run('device.push([0] * 6)')).toContain('the task runs at 50 Hz');
});
