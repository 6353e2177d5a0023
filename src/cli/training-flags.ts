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
import { quote, quoteAll, RecordingError } from '../recordings/errors.ts';
import { type Account, openRecordings, type ReadOptions } from '../recordings/open.ts';
import type { Format } from '../signal/kinds.ts';
import { formatOfSignal } from '../signal/spec.ts';
import { type DataFlags, dataOptionsOf, withDataFlags } from './data-flags.ts';
import { readMatrices } from './matrices.ts';
import { commaList, nonNegativeNumber, wholeNumber } from './options.ts';
import { hasLabels } from './reading-flags.ts';

export interface TrainingFlags extends DataFlags, WrittenSettings {
  learner?: LearnerKind;
  matrix?: boolean;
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
  /** Once `examples` has ended. Undefined for matrices. */
  account(): Account | undefined;
}

export function withTrainingFlags(command: Command): Command {
  return withDataFlags(command)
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
  if (hasLabels(flags)) return dataOptionsOf(flags);
  throw new Error('say where the classes are: --label COLUMN, or --label-from file or folder, or --labels FILE');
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
      account: () => undefined,
    };
  }

  const data = await openRecordings(paths, options);
  const { signal, columns, shareRead, account } = data;
  const { space, settings } = setUpLearner(
    signal
      ? { signal: { ...signal, ...(format && { format }), ...(orientation && { orientation }) } }
      : { names: [...columns] },
    settingsOf(flags),
  );
  // A mixture keeps a few of its examples as they are, and compares each with every other.
  const random = flags.copies && settings.kind === 'sparse' ? createRandom(seed, 'copies') : undefined;
  async function* examples(): AsyncGenerator<Example[]> {
    yield* readExamples(data, space, random);
    refuseLostClasses(account(), paths[0]);
  }
  return { space, settings, budget: budgetOf(flags, space), seed, examples: examples(), shareRead, account };
}

/** A model that silently lacks a class would score well and never give that answer. */
export function refuseLostClasses({ lostClasses }: Account, path: string): void {
  if (lostClasses) throw new RecordingError(path, lostClasses);
}

function settingsOf(flags: TrainingFlags): WrittenSettings {
  const { matrix, dissimilarities, mixing, rank, metric, prototypesPerClass, examplesPerClass, sparsity } = flags;
  const kind = flags.learner ?? (matrix ? 'median' : dissimilarities ? 'mixture' : 'sparse');
  return { kind, dissimilarities, mixing, rank, metric, prototypesPerClass, examplesPerClass, sparsity };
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
