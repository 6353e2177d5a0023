import { resolve } from 'node:path';
import { Command } from 'commander';
import { percent } from '../charts/numbers.ts';
import { checkBudget } from '../compact/budget.ts';
import { builderFor } from '../compact/compact.ts';
import { spendingOf } from '../compact/costs.ts';
import { encodeLearner } from '../gateway/state/learner-file.ts';
import { createLearner } from '../learn/create.ts';
import { CLASSES_MAX, type Example, type Learner } from '../learn/learner.ts';
import { encodeModel } from '../model/format.ts';
import { loadModel } from '../model/model.ts';
import { printable, quote, quoteAll } from '../recordings/errors.ts';
import { summariseAccount } from './account-text.ts';
import { trainEvents } from './events.ts';
import { describeModel } from './inspect.ts';
import { positiveNumber } from './options.ts';
import { checkOutputPath, type OutputFile, saveFiles, warn, writeOutput } from './output.ts';
import { withProgress } from './progress.ts';
import { openTraining, type Training, type TrainingFlags, withTrainingFlags } from './training-flags.ts';

interface TrainFlags extends TrainingFlags {
  out: string;
  saveLearner?: string;
  reject?: number;
  minConfidence?: number;
}

/** A class with fewer examples is more likely a typing mistake. */
const RARE_EXAMPLES = 5;

export const trainCommand: Command = withTrainingFlags(new Command('train'))
  .description('learn from files, and write a model that fits a budget')
  .requiredOption('--out <model>', 'the model file to write')
  .option('--save-learner <file>', 'also save the full learner, for a gateway to start from')
  .option(
    '--reject <share>',
    'answer unknown for unfamiliar input, and for this share of familiar input',
    positiveNumber,
  )
  .option('--min-confidence <share>', 'answer unknown rather than with less confidence', positiveNumber)
  .action(train);

async function train(paths: string[], flags: TrainFlags): Promise<void> {
  for (const path of [flags.out, flags.saveLearner]) if (path !== undefined) await checkOutputPath(path, paths);
  if (flags.saveLearner !== undefined && resolve(flags.saveLearner) === resolve(flags.out)) {
    throw new Error(`--out and --save-learner both name ${flags.out}: give each a file of its own`);
  }
  if (flags.events) return trainEvents(paths, flags);
  const training = await openTraining(paths, flags);
  const { space, seed, settings } = training;
  const budget = { ...training.budget, reject: flags.reject, minConfidence: flags.minConfidence };
  checkBudget(budget, space);
  const learner = createLearner({ ...settings, features: space.names, seed, fitting: 'outside' });
  const { counts, copies } = await withProgress('Learning', (report) => learnAll(learner, training, report));
  if (counts.size !== 1 || flags.reject === undefined) checkClasses(counts, paths[0]);

  const { model, newDeviceScore, disputed } = await withProgress('Compacting', (onProgress) => {
    const builder = builderFor(learner, { space, seed });
    return { ...builder.compactorFor(budget).select(onProgress), disputed: builder.disputed };
  });
  if (disputed.length > 0) warn(printable(describeDisputed(disputed)));
  const bytes = encodeModel(model);
  const outputs: OutputFile[] = [{ path: flags.out, content: bytes }];
  if (flags.saveLearner) {
    const content = encodeLearner({ signal: space.bank?.spec ?? null, learner: learner.snapshot() });
    outputs.push({ path: flags.saveLearner, content });
  }
  await saveFiles(outputs);

  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  const spending = budget.costs && spendingOf(model.inputs, budget.costs);
  const lines = [
    `Learned   ${total} ${space.bank ? 'windows' : 'rows'} of ${space.names.length} features`,
    ...(copies > 0 ? [`Varied    ${copies} copies of those, turned, scaled and cut a little differently`] : []),
    ...(newDeviceScore === undefined
      ? []
      : [
          `Expect    ${percent(newDeviceScore)} mean recall, as on whole ${flags.group ? 'groups' : 'files'} that were held out`,
        ]),
    ...(spending ? [`Cost      ${spending.total}, for ${spending.used.join('; ') || 'nothing'}`] : []),
    ...summariseAccount(training.account()),
    ...describeModel(loadModel(bytes)),
  ];
  await writeOutput([`${lines.map(printable).join('\n')}\n`]);
}

/** Gives the number of recorded examples of each class, and that of all copies. */
async function learnAll(
  learner: Learner,
  training: Training,
  report: (share: number) => void,
): Promise<{ counts: Map<string, number>; copies: number }> {
  const counts = new Map<string, number>();
  let [incomplete, copies] = [0, 0];
  for await (const examples of training.examples) {
    for (const { values, label, ...origin } of examples) {
      if (origin.isCopy) copies++;
      else counts.set(label, (counts.get(label) ?? 0) + 1);
      if (counts.size > CLASSES_MAX) {
        throw new Error(
          `there are over ${CLASSES_MAX} classes, such as ${quote(label)}. Is --label a column of classes?`,
        );
      }
      learner.learn(values, label, origin);
      if (!origin.isCopy && values.includes(Number.NaN)) incomplete++;
    }
    report(training.shareRead());
  }
  if (incomplete > 0) warn(`values are missing in ${incomplete} of the examples, which are learned from the rest`);
  return { counts, copies };
}

function describeDisputed(disputed: readonly Example[]): string {
  const places = [...new Set(disputed.map(({ label, device }) => `${label} in ${device}`))];
  const count = new Set(disputed.map(({ id }) => id)).size;
  return `${count} examples look like another class than their label, and are left out. Check ${quoteAll(places)}`;
}

function checkClasses(counts: Map<string, number>, path: string): void {
  const labels = [...counts.keys()];
  if (labels.length < 2) {
    const found = labels.length === 0 ? 'nothing is labelled' : `everything is ${quote(labels[0])}`;
    throw new Error(
      `${printable(`${path}: ${found}`)}. A model needs two classes: add recordings, or check the labels`,
    );
  }
  const rare = labels.filter((label) => (counts.get(label) as number) < RARE_EXAMPLES);
  if (rare.length > 0)
    warn(printable(`under ${RARE_EXAMPLES} examples of ${quoteAll(rare)}. Check their spelling, or record more`));
}
