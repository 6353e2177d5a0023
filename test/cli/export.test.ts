import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { createSigner, toHex } from '../../src/gateway/state/keys.ts';
import { createRandom } from '../../src/learn/random.ts';
import { decodeModel, encodeModel } from '../../src/model/format.ts';
import { selectInputs } from '../../src/model/inputs.ts';
import { randomModel, richSignal, signalInputs, vectorInputs } from '../c/models.ts';
import { runOrThrow } from '../support/c.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { openGateway } from '../support/gateway.ts';
import { curve, curveInputs, mixtureModel, randomMixture, range } from '../support/mixtures.ts';
import { needsProgram, ROOT } from '../support/needs.ts';
import { writeFile } from '../support/recordings.ts';
import { signalModel, swing } from './models.ts';

/** Prints what was exported, then classifies standard input with it. */
const FIRMWARE = String.raw`
#include <stdio.h>
#include "whittle_first_boot.h"

#ifndef WHITTLE_FIRST_TASK
#define WHITTLE_FIRST_TASK "any"
#define WHITTLE_FIRST_PROFILE "default"
#endif

static uint8_t packet[128], slots[2][WHITTLE_SLOT_BYTES(WHITTLE_FIRST_MODEL_BYTES)];
static float memory[1024];
static const whittle_config_t config = {
    .identity = {"whittle", WHITTLE_FIRST_TASK, WHITTLE_FIRST_PROFILE, "d"},
    .sensor = {whittle_first_columns, WHITTLE_FIRST_COLUMN_COUNT, WHITTLE_FIRST_WINDOW},
    .sampling = {.rate_hz = WHITTLE_FIRST_RATE_HZ, .memory = memory, .memory_floats = 1024},
    .transport = {.buffer = packet, .packet_bytes_max = sizeof packet},
    .storage = {.slots = {slots[0], slots[1]}, .slot_bytes = sizeof slots[0]},
    .trust = WHITTLE_FIRST_TRUST(NULL),
};

int main(void) {
  whittle_device_t device;
  if (whittle_device_init(&device, &config, 1) != WHITTLE_OK) return 1;
  device.sends_samples = false;
  for (int at = 0; config.trust.public_key && at < WHITTLE_PUBLIC_KEY_BYTES; at++) printf("%02x", config.trust.public_key[at]);
  printf("\n%s\n", config.identity.task);

  float values[WHITTLE_FIRST_COLUMN_COUNT];
  whittle_prediction_t prediction;
  for (uint32_t count = 0; scanf("%f", &values[count % WHITTLE_FIRST_COLUMN_COUNT]) == 1;) {
    if (++count % WHITTLE_FIRST_COLUMN_COUNT == 0 && whittle_device_push(&device, values, count, &prediction)) {
      printf("%.*s\n", (int)prediction.label.size, (const char *)prediction.label.data);
    }
  }
  return 0;
}
`;

async function exportModel(bytes: Uint8Array, ...flags: string[]) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'a.model'), bytes);
  const out = join(folder, 'firmware/whittle');
  return { out, ...(await whittle('export', join(folder, 'a.model'), '--out', out, ...flags)) };
}

async function buildAndRun(context, cwd: string, values: number[]) {
  writeFileSync(join(cwd, 'main.c'), FIRMWARE);
  const sources = readdirSync(cwd).filter((name) => name.endsWith('.c'));
  const strict = ['-std=c99', '-Wall', '-Wextra', '-Wconversion', '-pedantic', '-Werror'];
  await runOrThrow(needsProgram(context, 'cc'), [...strict, ...sources, '-lm', '-o', 'firmware'], { cwd });
  const [key, task, ...labels] = (await runOrThrow(join(cwd, 'firmware'), [], { input: values.join(' ') })).split('\n');
  return { key, task, labels: labels.slice(0, -1) };
}

test("a trained model and a gateway's key become firmware that classifies", async (context) => {
  const state = scratchFolder();
  const gateway = await openGateway({ t: { vector: { size: 1 } } }, { state });
  const { out, code, stderr } = await exportModel(signalModel(), '--state', state);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  const samples = Array.from({ length: 64 }, (_, at) => swing(at < 32 ? 0.1 : 2, at));
  const { key, labels } = await buildAndRun(context, out, samples);
  expect(key).toBe(gateway.publicKey);
  expect(labels).toEqual(['still', expect.any(String), 'shaking']);
});

test('any name stays text, the limits rise to fit, and the lack of a key is warned of', async (context) => {
  const awkward = ['"); exit(3); //', '*/ #error', 'back\\', 'line\n#error', 'what??/', 'é1f', '%n$&', '\x017'];
  const names = [...awkward, ...Array.from({ length: 40 }, (_, at) => `v${at}`)];
  const model = decodeModel(randomModel(selectInputs({ names }, [...names.keys()]), { rank: 33 }));
  const task = '"\\ ??) */ ü';
  const bytes = encodeModel({ ...model, envelope: { task, audience: '\n', number: 3 } });
  const { out, code, stderr } = await exportModel(bytes);
  expect(code).toBe(0);
  expect(stderr).toMatch(/^warning: no public key .* refuse every update/);

  const vectors = Array.from({ length: 20 }, (_, row) =>
    names.map((_, at) => Math.round(8 * Math.sin(row * 50 + at * at)) / 8),
  );
  const labels = vectors.map((vector) => loadModel(bytes).predict(vector).label);
  expect(new Set(labels).size).toBeGreaterThan(1);
  expect(await buildAndRun(context, out, vectors.flat())).toEqual({ key: '', task, labels });
});

test('a personal release is exported for its profile', async () => {
  const model = decodeModel(randomModel(selectInputs({ names: ['a', 'b'] }, [0, 1]), {}));
  const { out } = await exportModel(
    encodeModel({ ...model, envelope: { task: 't', audience: 'watch/anna', number: 3 } }),
  );
  expect(readFileSync(join(out, 'whittle_first_boot.h'), 'utf8')).toContain('#define WHITTLE_FIRST_PROFILE "watch"\n');
});

test('a mixture switches mixtures on, with limits that fit it', async (context) => {
  const measures = [
    { kind: 'warping', band: 3, features: range(0, 256) },
    ...new Array(8).fill({ kind: 'sobolev', features: range(0, 128) }),
  ];
  const bytes = mixtureModel(curveInputs(256), randomMixture(384, measures, { variation: 4 }));
  const samples = range(0, 20).flatMap((seed) => [...curve(createRandom(seed), 256, { variation: 4 })]);
  const model = loadModel(bytes);
  const labels = samples.flatMap((sample) => model.push([sample])?.label ?? []);
  expect(new Set(labels).size).toBeGreaterThan(1);
  expect(await buildAndRun(context, (await exportModel(bytes)).out, samples)).toMatchObject({ labels });
});

test('a key that did not sign the release is warned of', async () => {
  const signer = createSigner();
  const release = signer.sign(randomModel(selectInputs({ names: ['level'] }, [0])));
  const keyFile = join(scratchFolder(), 'key.hex');
  writeFileSync(keyFile, toHex(signer.publicKey));
  expect(await exportModel(release, '--public-key', keyFile)).toMatchObject({ code: 0, stderr: '' });
  const { stderr } = await exportModel(release, '--public-key', toHex(createSigner().publicKey));
  expect(stderr).toMatch(/^warning: this key did not sign/);
});

test.for([
  [['--public-key', 'abc'], /abc is neither a file nor the 64 hex digits/],
  [['--state', 'here', '--public-key', 'abc'], /cannot be used with/],
  [['--out', join(ROOT, 'package.json')], /is a file\. Name a folder/],
])('%j is explained, and nothing is written', async ([flags, message]) => {
  const { out, code, stderr } = await exportModel(signalModel(), ...flags);
  expect(stderr).toMatch(message);
  expect([code, existsSync(out)]).toEqual([1, false]);
});

test('--integer switches integer features on, and is refused for a model of vectors', async () => {
  const folder = scratchFolder();
  const exportOf = (inputs) =>
    whittle('export', writeFile(folder, 'a.model', randomModel(inputs)), '--out', join(folder, 'out'), '--integer');
  expect((await exportOf(signalInputs(richSignal(20), ['ax.mean']))).code).toBe(0);
  expect(readFileSync(join(folder, 'out/whittle_limits.h'), 'utf8')).toContain('#define WHITTLE_INTEGER 1');
  expect((await exportOf(vectorInputs(2))).stderr).toContain('this one takes vectors');
});
