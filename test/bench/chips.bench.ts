import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadHapt } from '../../simulator/hapt.ts';
import type { Segment } from '../../simulator/recording.ts';
import { createRandom } from '../../src/learn/random.ts';
import { decodeModel } from '../../src/model/format.ts';
import { signalSpace } from '../../src/model/inputs.ts';
import { transformSize } from '../../src/signal/spectrum.ts';
import { compareOnHapt, HAPT_SPEC, trainOnHapt, windowsOf } from '../c/hapt.ts';
import { randomModel, signalInputs, vectorInputs } from '../c/models.ts';
import { mutateModels } from '../c/mutate.ts';
import {
  ask,
  buildProbe,
  CHIPS,
  type Chip,
  compilerOf,
  EMULATED_CHIPS,
  INTEGER_LIMITS,
  MIXTURE_LIMITS,
  type Probe,
  programsFor,
  WIDE_LIMITS,
} from '../c/probe.ts';
import { make, runOrThrow } from '../support/c.ts';
import { curve, everyMeasure, mixtureModel, randomMixture } from '../support/mixtures.ts';
import { findProgram } from '../support/needs.ts';
import { affordable, reportWholeWindows, whole } from './chips/whole-windows.ts';
import { checkTarget, findData, mean, printTable } from './report.ts';

const ARM_CHIPS = ['m0', 'm4'] as const;
const KILOBYTE = 1024;
const FLOAT_BYTES = 4;
const MUTANTS = 1_000_000;

type Probes = Record<Chip, Probe>;

const most = (replies, key: string) => Math.max(...replies.map((reply) => reply[key]));

export default async function () {
  const absent = CHIPS.flatMap(programsFor).find((program) => !findProgram(program));
  if (absent) return console.log(`Not measured: ${absent} is not installed.`);
  const scratch = mkdtempSync(join(tmpdir(), 'whittle-bench-'));
  try {
    await reportFlash(
      mkdtempSync(join(scratch, 'format-1-')),
      'The runtime for format 1 alone',
      '-DWHITTLE_FORMAT_MAX=1',
    );
    await reportFlash(mkdtempSync(join(scratch, 'integer-')), 'The runtime with integer features', INTEGER_LIMITS);
    const sizes = await reportFlash(scratch, 'The whole runtime with its libraries');
    checkTarget('kB of flash on the M4', sizes.m4.flash / KILOBYTE, { atMost: 12 });
    console.log();
    const probes = {} as Probes;
    for (const chip of CHIPS) probes[chip] = await buildProbe(scratch, chip);
    await reportWindows(probes, deepestStackBytes(scratch));

    const folder = findData('hapt');
    const model = folder && (await trainOnHapt(folder));
    if (model) {
      const segments = await loadHapt(folder, { subjects: 'unseen' });
      await reportHapt(probes, model, segments);
      await reportSelection(scratch, model, segments);
      await reportWholeWindows(scratch, probes, segments);
    }

    await reportMixtures(mkdtempSync(join(scratch, 'mixtures-')));

    const tally = await mutateModels(scratch, MUTANTS, model ? [model] : []);
    printTable(['Mutated models', ...Object.keys(tally)], [['', ...Object.values(tally).map(whole)]]);
    const survived = Object.values(tally).reduce((sum, count) => sum + count);
    checkTarget('mutated models with no complaint from a sanitizer', survived, { atLeast: MUTANTS });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

async function reportFlash(scratch: string, title: string, limits = '', chips: readonly Chip[] = EMULATED_CHIPS) {
  const sizes = {};
  for (const chip of chips) {
    const image = await make(scratch, `runtime-${chip}.elf`, { LIMITS: limits });
    const listing = await runOrThrow(compilerOf(chip).replace('gcc', 'size'), [image]);
    const [text, data, bss] = listing.split('\n')[1].trim().split(/\s+/).map(Number);
    sizes[chip] = { flash: text + data, ram: data + bss };
  }
  printTable(
    [title, 'Flash, bytes', 'Static RAM, bytes'],
    chips.map((chip) => [chip, whole(sizes[chip].flash), sizes[chip].ram]),
  );
  return sizes;
}

/** The deepest chain of calls in the whole runtime on the M4, from the graphs that the compiler left beside it. */
function deepestStackBytes(scratch: string): number {
  const graphs = readdirSync(scratch)
    .filter((name) => /^runtime-m4.*\.ci$/.test(name))
    .map((name) => readFileSync(join(scratch, name), 'utf8'))
    .join('');
  const frames = new Map(
    [...graphs.matchAll(/title: "(.*?)".*\\n(\d+) bytes/g)].map(([, name, size]) => [name, Number(size)]),
  );
  const calls = [...graphs.matchAll(/sourcename: "(.*?)" targetname: "(.*?)"/g)];
  const depth = (name: string): number =>
    (frames.get(name) ?? 0) + Math.max(0, ...calls.filter(([, from]) => from === name).map(([, , to]) => depth(to)));
  return Math.max(...[...frames.keys()].map(depth));
}

/** Sixteen features that between them take every path: each view of a source, a magnitude and a correlation. */
function demandingModel(channelCount: number, window: number): Uint8Array {
  const spec = { rate: 1000, window, hop: window / 2, channels: HAPT_SPEC.channels.slice(0, channelCount) };
  const { names } = signalSpace(spec);
  const starts = ['ax.band', 'ax.entropy', 'ay.band', 'az.envelope', 'az.centroid', 'az.correlation(|a|)', '|a|.band'];
  const plain = ['mean', 'logVariance', 'skew', 'logKurtosis', 'logCrest', 'diffSkew', 'zeroCrossings', 'min', 'max'];
  const chosen = [...starts, ...plain.map((kind) => `ax.${kind}`)].map((start) =>
    names.find((name) => name.startsWith(start)),
  );
  return randomModel(signalInputs(spec, chosen), { rank: 4 });
}

async function reportWindows(probes: Probes, stackBytes: number) {
  const rows = [];
  let beyondWindowBytes = 0;
  for (const [channels, window] of [
    [6, 128],
    [3, 512],
    [3, 4096],
  ]) {
    const samples = Float32Array.from({ length: channels * window }, (_, at) => Math.sin(at * at));
    const start = [ask.sizes(), ask.sensor(channels, window), ask.model(demandingModel(channels, window))];
    const requests = [...start, ask.push(samples), ask.push(samples.subarray(samples.length / 2))];
    const [m0, m4] = [await probes.m0(requests), await probes.m4(requests)];
    if (m4.at(-1).value.length !== 1) throw new Error(`no window of ${window} was classified: ${m4[2].value}`);
    if (most(m4, 'stackBytes') > stackBytes) throw new Error('the stack went deeper than the call graph allows');
    const deviceBytes = m4[0].value.stateBytes;
    const parts = [FLOAT_BYTES * transformSize(window), deviceBytes, stackBytes];
    const beyond = parts.reduce((sum, bytes) => sum + bytes);
    if (window === HAPT_SPEC.window) beyondWindowBytes = beyond;
    const figures = [FLOAT_BYTES * samples.length, ...parts, beyond, m0.at(-1).instructions, m4.at(-1).instructions];
    rows.push([`${channels} × ${whole(window)}`, ...figures.map(whole)]);
  }
  const header = [
    'Window, bytes',
    'Scratch',
    'State',
    'Stack',
    'Beyond the window',
    'M0 instructions',
    'M4 instructions',
  ];
  printTable(['Channels × samples', ...header], rows);
  checkTarget('bytes of RAM beyond a window of 128 and the slots', beyondWindowBytes, { atMost: 2 * KILOBYTE });
  console.log();
}

async function reportHapt(probes: Probes, model: Uint8Array, segments: Segment[]) {
  const results = {};
  for (const chip of CHIPS) results[chip] = await compareOnHapt(probes[chip], model, affordable(chip, segments));
  printTable(
    ['HAPT', 'Windows', 'Correct', 'Same label', 'Same confidence too', 'Both, from the same features'],
    CHIPS.map((chip) => {
      const { windows, correct, sameLabels, sameDecisions, sameDecisionsFromFeatures } = results[chip];
      return [chip, ...[windows, correct, sameLabels, sameDecisions, sameDecisionsFromFeatures].map(whole)];
    }),
  );
  printTable(
    ['Instructions', 'A window, from raw samples', 'Classifying, at most', `Opening the model (${model.length} bytes)`],
    EMULATED_CHIPS.map((chip) => {
      const { windows, pushes, classifying, loading } = results[chip];
      const perWindow = pushes.reduce((sum, { instructions }) => sum + instructions, 0) / windows;
      return [chip, ...[perWindow, most(classifying, 'instructions'), loading.instructions].map(whole)];
    }),
  );
  for (const chip of CHIPS) {
    const { windows, sameLabels, sameDecisionsFromFeatures } = results[chip];
    checkTarget(`% of labels as in TypeScript on the ${chip}`, (100 * sameLabels) / windows, { atLeast: 99.9 });
    checkTarget(`exact decisions from the same features on the ${chip}`, sameDecisionsFromFeatures, {
      atLeast: windows,
    });
  }
  checkTarget('instructions to classify on the M0', most(results.m0.classifying, 'instructions'), { atMost: 10_000 });
  console.log();
}

async function reportSelection(scratch: string, model: Uint8Array, segments: Segment[]) {
  const windows = segments.flatMap(windowsOf).filter((_, at) => at % 50 === 0);
  const counts = [];
  for (const chip of ARM_CHIPS) {
    const probe = await buildProbe(scratch, chip, WIDE_LIMITS);
    const count = async (bytes: Uint8Array) => {
      const { columns } = decodeModel(bytes).inputs;
      const work = windows.map((channels) => ask.features(columns.map(({ index }) => channels[index])));
      const replies = await probe([ask.sensor(HAPT_SPEC.channels.length, HAPT_SPEC.window), ask.model(bytes), ...work]);
      return mean(replies.slice(-work.length).map(({ instructions }) => instructions));
    };
    counts.push({ chip, selected: await count(model), all: await count(randomModel(signalInputs(HAPT_SPEC))) });
  }
  printTable(
    ['Instructions', 'The 16 selected features', 'The whole bank'],
    counts.map(({ chip, selected, all }) => [chip, whole(selected), whole(all)]),
  );
  for (const { chip, selected, all } of counts) {
    checkTarget(`selected features' share of the bank's instructions on the ${chip}`, selected / all, { atMost: 0.25 });
  }
  console.log();
}

/** Classifying 100 values by 6 prototypes of 8 bits a value, under each measure alone. */
async function reportMixtures(scratch: string) {
  await reportFlash(scratch, 'The same with mixtures', MIXTURE_LIMITS, [...ARM_CHIPS, 'rv32']);
  const length = 100;
  const measures = everyMeasure(length);
  const cases = {
    Euclidean: measures.euclidean,
    Sobolev: measures.sobolev,
    'γ = 1': measures['Cauchy-Schwarz'],
    'γ = 0.25': measures['shifted γ'],
    'Mahalanobis, diagonal': measures['diagonal Mahalanobis'],
    'Mahalanobis, 3 rows': measures['full Mahalanobis'],
    'Warping, band of 10': { kind: 'warping', band: 10 },
    Given: measures.given,
  };
  const vector = curve(createRandom('vector'), length);
  const work = Object.values(cases).flatMap((measure) => [
    ask.model(mixtureModel(vectorInputs(length), randomMixture(length, [measure]))),
    ask.classify(vector),
  ]);
  const counts = {};
  let stateBytes = 0;
  for (const chip of ARM_CHIPS) {
    const probe = await buildProbe(scratch, chip, MIXTURE_LIMITS);
    const [sizes, , ...replies] = await probe([ask.sizes(), ask.sensor(length), ...work]);
    if (replies.some(({ value }, at) => at % 2 === 0 && value !== 'ok')) throw new Error('a mixture was refused');
    counts[chip] = replies.filter((_, at) => at % 2).map(({ instructions }) => instructions);
    ({ stateBytes } = sizes.value);
  }
  printTable(
    ['Instructions for 100 values and 6 prototypes', ...ARM_CHIPS],
    Object.keys(cases).map((name, at) => [name, ...ARM_CHIPS.map((chip) => whole(counts[chip][at]))]),
  );
  printTable(
    ['With mixtures, bytes', 'State', 'Stack'],
    [['m4', whole(stateBytes), whole(deepestStackBytes(scratch))]],
  );
}
