import { basename, resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import type { SweepPoint } from '../evaluate/budgets.ts';
import { evaluate } from '../evaluate/evaluate.ts';
import { evaluateEvents } from '../evaluate/events.ts';
import { renderEventReport } from '../evaluate/report/event-report.tsx';
import { renderReport } from '../evaluate/report/report.tsx';
import { capacityFor, sampleExamples } from '../evaluate/sample.ts';
import { EvaluationError } from '../evaluate/splits.ts';
import { caveatsOf } from '../evaluate/wording.ts';
import { printable } from '../recordings/errors.ts';
import type { Account } from '../recordings/open.ts';
import { summariseAccount } from './account-text.ts';
import { describeEvaluation } from './evaluate-text.ts';
import { describeEventEvaluation, openEvents } from './events.ts';
import { commaList, wholeNumber } from './options.ts';
import { checkOutputPath, saveFiles, warn, writeOutput } from './output.ts';
import { withProgress } from './progress.ts';
import { openTraining, type TrainingFlags, withTrainingFlags } from './training-flags.ts';

const SPLITS = { group: 'device', run: 'run', shuffle: 'example' } as const;
const FOLDS_MAX = 100;

interface EvaluateFlags extends TrainingFlags {
  folds: number;
  split?: keyof typeof SPLITS;
  sweep?: SweepPoint[];
  json?: boolean;
  html?: string;
}

interface Findings {
  evaluation: object;
  account: Account | undefined;
  /** Its first paragraph is a summary. */
  text: string[];
  render(title: string): string;
}

export const evaluateCommand: Command = withTrainingFlags(new Command('evaluate'))
  .description('cross-validate on files, and show accuracy against size and cost')
  .option('--folds <count>', 'how many parts take turns as the test', wholeNumber(2, FOLDS_MAX), 5)
  .addOption(
    new Option(
      '--split <how>',
      'what stays in one fold (default: group with --group, else run with --rate, else shuffle)',
    ).choices(Object.keys(SPLITS)),
  )
  .option('--sweep <sizes>', 'features or bytes, such as 4,8,512B, or "none" (default: 2,4,…,64)', parseSweep)
  .option('--json', 'write JSON')
  .option('--html <file>', 'also write a report with plots', parseReportPath)
  .action((paths: string[], flags: EvaluateFlags) =>
    run(paths, flags).catch((error) => {
      throw error instanceof EvaluationError ? new Error(printable(`${paths[0]}: ${error.message}`)) : error;
    }),
  );

async function run(paths: string[], flags: EvaluateFlags): Promise<void> {
  const { html } = flags;
  if (html) await checkOutputPath(html, paths);
  const { evaluation, account, text, render } = await (flags.events ? evaluateDetector : evaluateClassifier)(
    paths,
    flags,
  );
  // What `printable` writes is also a valid escape in JSON.
  const lines = flags.json
    ? JSON.stringify({ ...evaluation, read: account }, null, 2)
        .split('\n')
        .map(printable)
    : text.toSpliced(text.indexOf(''), 0, ...summariseAccount(account));
  await writeOutput([`${lines.join('\n')}\n`]);
  if (html) await saveFiles([{ path: html, content: render(titleOf(paths)) }]);
}

async function evaluateDetector(paths: string[], flags: EvaluateFlags): Promise<Findings> {
  const { folds, split = flags.group === undefined ? undefined : 'group' } = flags;
  if (split === 'shuffle') throw new Error('--split shuffle does not apply to events: give group or run');
  const { order, account } = await openEvents(paths, flags);
  const evaluation = await withProgress('Evaluating', (report) =>
    evaluateEvents(order, { folds, by: split && SPLITS[split] }, report),
  );
  const render = (title: string): string => renderEventReport(evaluation, title);
  return { evaluation, account, text: describeEventEvaluation(evaluation), render };
}

async function evaluateClassifier(paths: string[], flags: EvaluateFlags): Promise<Findings> {
  const { folds, sweep } = flags;
  const { examples, shareRead, account, ...training } = await openTraining(paths, flags);
  const { space, seed } = training;
  const by = SPLITS[flags.split ?? (flags.group !== undefined ? 'group' : space.bank ? 'run' : 'shuffle')];

  const capacity = capacityFor(space.names.length);
  const sample = await withProgress('Reading', (report) =>
    sampleExamples(examples, { capacity, seed, onBatch: () => report(shareRead()) }),
  );
  const evaluation = await withProgress('Evaluating', (onProgress) =>
    evaluate(sample, { ...training, folds, by, sweep, onProgress }),
  );

  for (const caveat of caveatsOf(evaluation)) warn(printable(caveat));
  return {
    evaluation,
    account: account(),
    text: describeEvaluation(evaluation),
    render: (title) => renderReport(evaluation, title),
  };
}

function parseSweep(text: string, before: SweepPoint[] | undefined): SweepPoint[] {
  const parseSize = (item: string): SweepPoint =>
    /b$/i.test(item) ? { maxBytes: wholeNumber(1)(item.slice(0, -1)) } : { features: wholeNumber(1)(item) };
  return text === 'none' ? [] : commaList(parseSize)(text, before);
}

/** `--html *.csv` must not cost the user a recording. */
function parseReportPath(path: string): string {
  if (/\.html?$/i.test(path)) return path;
  throw new InvalidArgumentError('Expected a name that ends in .html.');
}

/** Reports get passed around, so they name no folders above the data. */
function titleOf([first, ...others]: string[]): string {
  return basename(resolve(first)) + (others.length > 0 ? ` and ${others.length} more` : '');
}
