// Everything that firmware needs for its first boot, as C sources.
import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { type CompactModel, decodeModel } from '../model/format.ts';
import { featureNames } from '../model/inputs.ts';
import { bytesInitialiser, floatLiteral, stringLiteral } from './literals.ts';

const DEVICES_FOLDER = join(dirname(createRequire(import.meta.url).resolve('whittle-edge/package.json')), 'devices');
export const RUNTIME_FOLDER: string = join(DEVICES_FOLDER, 'c/src');
export const PYTHON_FOLDER: string = join(DEVICES_FOLDER, 'python');

const LIMITS_FILE = 'whittle_limits.h';
const BANNER = '// Written by "whittle export". Export again rather than edit it.';

/** The text of each of the runtime's files, by its name. */
export async function runtimeSources(): Promise<Map<string, string>> {
  const names = (await readdir(RUNTIME_FOLDER)).filter((file) => /^whittle.*\.[ch]$/.test(file)).sort();
  return new Map(
    await Promise.all(names.map(async (name) => [name, await readFile(join(RUNTIME_FOLDER, name), 'utf8')] as const)),
  );
}

/** The same with the model and the public key. */
export async function firmwareSources(
  bytes: Uint8Array,
  publicKey?: Uint8Array,
  { integer = false } = {},
): Promise<Map<string, string>> {
  const model = decodeModel(bytes);
  if (integer && !model.inputs.bank)
    throw new Error('--integer is for models of raw samples, and this one takes vectors');
  const sources = await runtimeSources();
  sources.set(
    LIMITS_FILE,
    raiseLimits(sources.get(LIMITS_FILE) as string, { ...limitsNeeded(model), INTEGER: Number(integer) }),
  );
  sources.set('whittle_first_boot.h', firstBootHeader(model, bytes, publicKey));
  sources.set('whittle_first_boot.c', firstBootSource(model, bytes, publicKey));
  return sources;
}

/** The least value of each setting in the limits file, by its name after `WHITTLE_`. */
function limitsNeeded({ inputs, classifier, detector, waits }: CompactModel): Record<string, number> {
  const sizes = {
    FEATURES_MAX: featureNames(inputs).length,
    CHANNELS_MAX: inputs.bank ? inputs.width : 0,
    EVENTS: detector ? 1 : 0,
    STATES: waits || inputs.bank?.spec.channels.some(({ hold }) => hold) ? 1 : 0,
    EVENT_CLASSES_MAX: detector?.lengths.length ?? 0,
  };
  if (classifier.kind === 'projection') {
    const takesCurves = inputs.bank?.features.some(({ kind }) => kind === 'window' || kind === 'spectrum');
    return { ...sizes, MIXTURES: takesCurves ? 1 : 0, REJECT: classifier.guard ? 1 : 0, RANK_MAX: classifier.rank };
  }
  const { components, parts } = classifier;
  const lengths = components.map(({ measure, part }) => (measure.kind === 'given' ? 0 : parts[part].features.length));
  return { ...sizes, MIXTURES: 1, COMPONENTS_MAX: components.length, PART_MAX: Math.max(...lengths) };
}

/** A runtime that refused the model that it came with would be of no use. */
function raiseLimits(header: string, needs: Record<string, number>): string {
  return header.replace(
    /^(#define WHITTLE_(\w+)) (\d+)$/gm,
    (_, definition, limit, value) => `${definition} ${Math.max(Number(value), needs[limit] ?? 0)}`,
  );
}

function firstBootHeader({ envelope, inputs }: CompactModel, bytes: Uint8Array, publicKey?: Uint8Array): string {
  const signal = inputs.bank?.spec;
  // A personal release's audience goes on with the device.
  const [profile] = envelope.audience.split('/');
  const address = `
// Whom the model was released for.
#define WHITTLE_FIRST_TASK ${stringLiteral(envelope.task)}
#define WHITTLE_FIRST_PROFILE ${stringLiteral(profile)}
`;
  const key = publicKey
    ? `extern const uint8_t whittle_public_key[WHITTLE_PUBLIC_KEY_BYTES];
#define WHITTLE_PUBLIC_KEY whittle_public_key`
    : `// NO KEY WAS GIVEN, so the device refuses every update. Export again with --state or --public-key.
#define WHITTLE_PUBLIC_KEY NULL`;

  return `${BANNER}
#ifndef WHITTLE_FIRST_BOOT_H
#define WHITTLE_FIRST_BOOT_H

#include "whittle.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WHITTLE_FIRST_RELEASE ${envelope.number}u
#define WHITTLE_FIRST_MODEL_BYTES ${bytes.length}
extern const uint8_t whittle_first_model[WHITTLE_FIRST_MODEL_BYTES];
${envelope.number > 0 ? address : ''}
// What this model reads; a later one may read more. The rate and the window are 0 for a model of vectors.
#define WHITTLE_FIRST_RATE_HZ ${floatLiteral(signal?.rate ?? 0)}
#define WHITTLE_FIRST_WINDOW ${signal?.window ?? 0}
#define WHITTLE_FIRST_COLUMN_COUNT ${inputs.columns.length}
extern const char *const whittle_first_columns[WHITTLE_FIRST_COLUMN_COUNT];

${key}

// Initialises a whittle_trust_t, given a function that verifies Ed25519.
#define WHITTLE_FIRST_TRUST(verify) {verify, WHITTLE_PUBLIC_KEY, {whittle_first_model, WHITTLE_FIRST_MODEL_BYTES}}

#ifdef __cplusplus
}
#endif
#endif
`;
}

function firstBootSource({ inputs }: CompactModel, bytes: Uint8Array, publicKey?: Uint8Array): string {
  const columns = inputs.columns.map(({ name }) => `    ${stringLiteral(name)},\n`).join('');
  const parts = [
    `${BANNER}\n#include "whittle_first_boot.h"`,
    `const char *const whittle_first_columns[WHITTLE_FIRST_COLUMN_COUNT] = {\n${columns}};`,
    publicKey && `const uint8_t whittle_public_key[WHITTLE_PUBLIC_KEY_BYTES] = ${bytesInitialiser(publicKey)};`,
    `const uint8_t whittle_first_model[WHITTLE_FIRST_MODEL_BYTES] = ${bytesInitialiser(bytes)};`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
