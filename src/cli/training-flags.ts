// What `train` and `evaluate` share: which data, which learner, and which budget.
import { Readable } from 'node:stream';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Budget, checkBudget } from '../compact/budget.ts';
import type { Costs } from '../compact/costs.ts';
import { LEARNER_KINDS, type LearnerKind } from '../learn/create.ts';
import type { Example } from '../learn/learner.ts';
import { MIXING_FORMS } from '../learn/mixture/settings.ts';
import { createRandom } from '../learn/random.ts';
import { METRICS } from '../learn/settings.ts';
import { allColumnsOf, type FeatureSpace, matchColumns } from '../model/inputs.ts';
import { readExamples } from '../pipeline/examples.ts';
import { type LearnerSetup, setUpLearner, type WrittenSettings } from '../pipeline/learner-setup.ts';
import { quote, quoteAll } from '../recordings/errors.ts';
import { openRecordings, type ReadOptions } from '../recordings/open.ts';
import type { Format } from '../signal/kinds.ts';
import { formatOfSignal, ORIENTATIONS, type Orientation, WINDOW_MAX, WINDOW_MIN } from '../signal/spec.ts';
import { readMatrices } from './matrices.ts';
import { commaList, nonNegativeNumber, positiveNumber, wholeNumber } from './options.ts';
import { type ReadingFlags, toReadOptions, withReadingFlags } from './reading-flags.ts';

export interface TrainingFlags extends ReadingFlags, WrittenSettings {
  learner?: LearnerKind;
  matrix?: boolean;
  label?: string;
  labelFrom?: 'file' | 'folder';
  ignore?: string[];
  keep?: string[];
  rate?: number;
  window?: number;
  hop?: number;
  bands?: number[];
  envelopeBands?: number[];
  lags?: number[];
  orientation?: Orientation;
  copies: boolean;
  events?: boolean;
  background?: string;
  falseAlarmsPerHour?: number;
  format?: Format;
  features?: number;
  maxBytes?: number;
  channels?: string[];
  within?: number;
  cost?: Costs;
  maxCost?: number;
  seed: number;
}

export interface Training extends LearnerSetup {
  budget: Budget;
  seed: number;
  examples: AsyncIterable<Example[]>;
  /** How far `examples` has got through the files, from 0 to 1. */
  shareRead(): number;
}

const WINDOW_SECONDS = 2.5;

export function withTrainingFlags(command: Command): Command {
  command
    .argument('<data...>', 'files, folders or zip archives')
    .optionsGroup('Data:')
    .option('--label <column>', 'the column that holds the classes')
    .addOption(
      new Option('--label-from <name>', 'take each class from a name').choices(['file', 'folder']).conflicts('label'),
    )
    .option('--ignore <columns>', 'columns, or whole sensors, to leave out', commaList(String))
    .option('--keep <columns>', 'columns to use although they look like a time or an id', commaList(String));
  return withReadingFlags(command)
    .optionsGroup('Raw samples:')
    .option('--rate <hz>', 'take the rows as raw samples, at this rate', positiveNumber)
    .option(
      '--window <samples>',
      `samples in a window (default: about ${WINDOW_SECONDS} s, or as long as the events)`,
      wholeNumber(WINDOW_MIN, WINDOW_MAX),
    )
    .option(
      '--hop <samples>',
      'samples from one window to the next (default: half a window, or an eighth for events)',
      wholeNumber(1),
    )
    .option('--bands <edges>', 'the edges of the spectral bands, in Hz', commaList(nonNegativeNumber))
    .option('--envelope-bands <edges>', "the edges of the envelope's bands, in Hz", commaList(nonNegativeNumber))
    .option('--lags <samples>', 'the lags of the autocorrelation', commaList(wholeNumber(1)))
    .addOption(
      new Option(
        '--orientation <mounting>',
        'whether three-axis sensors are always mounted alike (default: fixed)',
      ).choices(ORIENTATIONS),
    )
    .option('--no-copies', 'learn no slightly turned and scaled copies of the windows')
    .optionsGroup('Events:')
    .option('--events', 'detect events: each run of one label is one, and unlabelled rows are background')
    .addOption(new Option('--background <class>', 'the class in which nothing happens').implies({ events: true }))
    .addOption(
      new Option('--false-alarms-per-hour <count>', 'the most to allow (default: what gives the best F1)')
        .argParser(nonNegativeNumber)
        .implies({ events: true }),
    )
    .optionsGroup('Budget (default: 16 features):')
    .option(
      '--format <version>',
      'the model format: 2 holds more, and needs a newer runtime (default: 1)',
      wholeNumber(1, 2),
    )
    .option('--features <count>', 'the most features', wholeNumber(1))
    .option('--max-bytes <count>', 'the most bytes', wholeNumber(1))
    .option('--channels <names>', 'the channels or columns that the model may read; * is a wildcard', commaList(String))
    .option(
      '--within <points>',
      'the cheapest, smallest model within this many points of the full one',
      nonNegativeNumber,
    )
    .option('--cost <what=price>', 'a price, such as gx,gy,gz=6 or spectrum=0.5; may be repeated', addCost)
    .option('--max-cost <price>', 'the most that the prices may add up to', nonNegativeNumber)
    .optionsGroup('Learner:')
    .addOption(
      new Option('--learner <kind>', 'one learned metric, or a mixture of dissimilarities (default: sparse)').choices(
        LEARNER_KINDS,
      ),
    )
    .option('--dissimilarities <list>', 'what a mixture mixes, such as euclidean,sobolev,gamma:0.25', commaList(String))
    .addOption(new Option('--mixing <form>', "the form of a mixture's Ω (default: full)").choices(MIXING_FORMS))
    .addOption(
      new Option('--matrix', 'each file is a square matrix of ready-made dissimilarities').conflicts([
        'rate',
        'dissimilarities',
      ]),
    )
    .option('--sparsity <weight>', 'the weight of group lasso', nonNegativeNumber)
    .option('--rank <rows>', 'rows in each Ω', wholeNumber(1))
    .addOption(new Option('--metric <sharing>', 'one Ω for all, or for each class or prototype').choices(METRICS))
    .option('--prototypes-per-class <count>', 'prototypes in each class', wholeNumber(1))
    .option('--examples-per-class <count>', 'the most examples that are remembered of a class', wholeNumber(1))
    .option('--seed <number>', 'the same seed and data give the same result', wholeNumber(0), 1)
    .optionsGroup('Options:');
}

export function readOptionsOf(flags: TrainingFlags): ReadOptions {
  const { label, labelFrom, ignore, keep } = flags;
  if (label === undefined && !labelFrom) {
    throw new Error('say where the classes are: --label COLUMN, or --label-from file or folder');
  }
  return { ...toReadOptions(flags), label, labelFrom, ignore, keep, signal: signalOf(flags) };
}

export async function openTraining(paths: string[], flags: TrainingFlags): Promise<Training> {
  const { seed, format, orientation } = flags;
  const options = readOptionsOf(flags);
  if (flags.matrix) {
    const { examples, ...setup } = await readMatrices(paths, options, settingsOf(flags));
    return {
      ...setup,
      budget: budgetOf(flags, setup.space),
      seed,
      examples: Readable.from([examples]),
      shareRead: () => 1,
    };
  }

  const data = await openRecordings(paths, options);
  const { signal, columns, shareRead } = data;
  const { space, settings } = setUpLearner(
    signal
      ? { signal: { ...signal, ...(format && { format }), ...(orientation && { orientation }) } }
      : { names: [...columns] },
    settingsOf(flags),
  );
  // A mixture keeps a few of its examples as they are, and compares each with every other.
  const random = flags.copies && settings.kind === 'sparse' ? createRandom(seed, 'copies') : undefined;
  return {
    space,
    settings,
    budget: budgetOf(flags, space),
    seed,
    examples: readExamples(data, space, random),
    shareRead,
  };
}

function settingsOf(flags: TrainingFlags): WrittenSettings {
  const { matrix, dissimilarities, mixing, rank, metric, prototypesPerClass, examplesPerClass, sparsity } = flags;
  const kind = flags.learner ?? (matrix ? 'median' : dissimilarities ? 'mixture' : 'sparse');
  return { kind, dissimilarities, mixing, rank, metric, prototypesPerClass, examplesPerClass, sparsity };
}

function signalOf({
  rate,
  window: wanted,
  hop: step,
  bands,
  envelopeBands,
  lags,
  orientation,
}: TrainingFlags): ReadOptions['signal'] {
  if (rate === undefined) {
    if (wanted ?? step ?? bands ?? envelopeBands ?? lags ?? orientation)
      throw new Error('windows need --rate: the samples in a second');
    return undefined;
  }
  // A power of two wastes nothing in the FFT.
  const window = wanted ?? Math.max(WINDOW_MIN, Math.min(4096, 2 ** Math.round(Math.log2(WINDOW_SECONDS * rate))));
  const hop = step ?? Math.ceil(window / 2);
  if (hop > window) throw new Error(`--hop cannot exceed the window of ${window} samples`);
  if (lags?.some((lag) => lag >= window)) throw new Error(`--lags must be under the window of ${window} samples`);
  if (bands?.length === 1 || envelopeBands?.length === 1) throw new Error('a band has two edges: give at least two');
  return { rate, window, hop, bands, envelopeBands, lags };
}

export function budgetOf(
  { features, maxBytes, channels: wanted, within, cost: costs, maxCost, format, orientation }: TrainingFlags,
  space: FeatureSpace,
): Budget {
  const columns = allColumnsOf(space);
  const channels = wanted?.flatMap((pattern) => {
    const matches = matchColumns(columns, pattern);
    if (matches.length === 0)
      throw new Error(`--channels: nothing matches ${quote(pattern)} among ${quoteAll(columns)}`);
    return matches;
  });
  const budget = {
    features,
    maxBytes,
    channels,
    within,
    costs,
    maxCost,
    ...(formatOfSignal({ format, orientation }) > 1 && { format: 2 as const }),
  };
  checkBudget(budget, space);
  return budget;
}

function addCost(text: string, costs: Costs | undefined): Costs {
  const split = text.lastIndexOf('=');
  if (split < 1) throw new InvalidArgumentError('Expected channels or a family, "=" and a price, such as gx,gy,gz=6.');
  return { ...costs, [text.slice(0, split)]: nonNegativeNumber(text.slice(split + 1)) };
}
