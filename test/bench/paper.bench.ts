// Table 1 and Figure 1 of Brinkrolf and Hammer, "Sparse Metric Learning in Prototype-based Classification", and three
// tests beyond them. docs/benchmarks.md lists the flags.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT } from '../support/needs.ts';
import { type Comparison, compare, WHITTLE } from './paper/compare.ts';
import { crossValidation, type Data, drawRows, loadCsv, loadGisette, loadHar, unseenSubjects } from './paper/data.ts';
import { drawFigure, type Panel } from './paper/figure.ts';
import { makeGisetteStandIn, simulateFri } from './paper/made.ts';
import { findPeers, type Peers } from './paper/peers.ts';
import { bestOf, countsOf, PUBLISHED, type Published } from './paper/published.ts';
import { checkTarget, findData } from './report.ts';

interface Rivals {
  baselines: boolean;
  peers?: Peers;
}

/** Those that belong to Table 1 give their panel of the figure. */
type Part = (rivals: Rivals) => Promise<Panel | undefined>;

const SEED = 1;
const DIGITS = 'digits-4-9.csv.gz';
const PAPER_HAR_ROWS = 5744;
/** The paper's figures are rounded to this. */
const PUBLISHED_STEP = 0.001;
const PARTS: Record<string, Part> = { fri, har, 'stand-in': standIn, gisette, 'har-all': harAll, unseen, madelon };

export default async function benchmark(): Promise<void> {
  const { values: flags } = parseArgs({ strict: false });
  const unknown = Object.keys(flags).find((flag) => !(flag in PARTS || ['alone', 'cached', 'figure'].includes(flag)));
  if (unknown) console.log(`Ignored: --${unknown}. The parts are --${Object.keys(PARTS).join(', --')}.`);
  const named = Object.keys(PARTS).filter((part) => flags[part]);
  const parts = named.length > 0 ? named : Object.keys(PARTS).filter((part) => part !== 'gisette');
  const peers = flags.alone ? undefined : findPeers(Boolean(flags.cached));
  if (peers) console.log(`scikit-learn ${peers.version}\n`);
  // A child's peak memory starts from its parent's, so this comes before any data is loaded.
  if (parts.includes('stand-in')) checkMemory();

  const panels: Panel[] = [];
  for (const part of parts) {
    const panel = await PARTS[part]({ baselines: !flags.alone, peers });
    if (panel) panels.push(panel);
  }
  if (flags.figure) writeFileSync(join(ROOT, 'docs/paper.svg'), drawFigure(panels));
}

async function fri(rivals: Rivals): Promise<Panel> {
  const panel = rebuildTable('FRI, simulated', simulateFri(SEED), PUBLISHED.fri, rivals);
  checkAccuracy(panel, { 3: 0.99 });
  const chosen = panel.chosen.flatMap((run) => run[panel.counts.indexOf(3)]);
  checkTarget(
    'irrelevant features among the 3, in all folds',
    chosen.filter((name) => name.startsWith('irrelevant')).length,
    { atMost: 0 },
  );
  return panel;
}

async function har(rivals: Rivals): Promise<Panel | undefined> {
  const folder = findData('uci-har');
  if (!folder) return;
  const data = drawRows(await loadHar(folder), PAPER_HAR_ROWS, SEED);
  const panel = rebuildTable('UCI HAR, 5,744 random rows', data, PUBLISHED.har, rivals);
  const beating = bestOf(PUBLISHED.har).map((best, at) => [
    panel.counts[at],
    Number((best + PUBLISHED_STEP).toFixed(3)),
  ]);
  checkAccuracy(panel, Object.fromEntries(beating));
  return panel;
}

async function standIn(rivals: Rivals): Promise<Panel | undefined> {
  const path = findData(DIGITS);
  if (!path) return;
  const panel = rebuildTable(
    'A stand-in for Gisette',
    makeGisetteStandIn(await loadCsv(path), SEED),
    PUBLISHED.gisette,
    rivals,
  );
  checkAccuracy(panel, { 100: 0.97 });
  return panel;
}

async function gisette(rivals: Rivals): Promise<Panel | undefined> {
  const folder = findData('gisette');
  return folder ? rebuildTable('Gisette', await loadGisette(folder), PUBLISHED.gisette, rivals) : undefined;
}

async function harAll(): Promise<undefined> {
  const folder = findData('uci-har');
  if (!folder) return;
  const data = await loadHar(folder);
  const experiment = {
    title: 'UCI HAR, all rows',
    splits: crossValidation(data, SEED),
    counts: countsOf(data.features.length),
  };
  checkAccuracy(compare(experiment), { 280: 0.985, 140: 0.985, 56: 0.98, 33: 0.975, 11: 0.945 });
}

async function unseen({ peers }: Rivals): Promise<undefined> {
  const folder = findData('uci-har');
  if (!folder) return;
  const splits = unseenSubjects(await loadHar(folder));
  const experiment = { title: 'UCI HAR, unseen subjects', splits, counts: [56, 11], seeds: [1, 2, 3, 4, 5], peers };
  checkAccuracy(compare(experiment), { 56: 0.95, 11: 0.89 });
}

async function madelon({ peers }: Rivals): Promise<undefined> {
  const path = findData('madelon.csv.gz');
  if (!path) return;
  const splits = crossValidation(await loadCsv(path), SEED);
  const experiment = { title: 'Madelon', splits, counts: [10], settings: { prototypesPerClass: 16 }, peers };
  checkAccuracy(compare(experiment), { 10: 0.85 });
}

function rebuildTable(title: string, data: Data, published: Published, rivals: Rivals): Panel {
  const splits = crossValidation(data, SEED);
  return { ...compare({ title, splits, counts: countsOf(data.features.length), published, ...rivals }), published };
}

/** Takes the least accuracy for each of some numbers of features. */
function checkAccuracy({ counts, means }: Comparison, targets: Record<number, number>): void {
  for (const [at, accuracy] of (means.get(WHITTLE) ?? []).entries()) {
    const atLeast = targets[counts[at]];
    if (atLeast) checkTarget(`accuracy at ${counts[at]} features`, accuracy, { atLeast });
  }
}

function checkMemory(): void {
  const path = findData(DIGITS);
  if (!path) return;
  const script = join(ROOT, 'test/bench/paper/memory.ts');
  const megabytes = Number(execFileSync(process.execPath, [...process.execArgv, script, path, '100']));
  checkTarget('peak memory for 100 features of the Gisette stand-in, MB', megabytes, { atMost: 500 });
}
