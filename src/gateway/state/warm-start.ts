// Gives a task that has learned nothing yet the recordings, or the saved learner, that its `start` names.
import { computeBank } from '../../kernel/bank.ts';
import { converterOf, isUnnamed } from '../../pipeline/conversion.ts';
import { labelledWindows, readExamples } from '../../pipeline/examples.ts';
import { makesCopies } from '../../pipeline/plan.ts';
import type { Task } from '../../pipeline/task.ts';
import type { ReadOptions } from '../../recordings/open.ts';
import type { Bank } from '../../signal/bank.ts';
import type { SignalSpec } from '../../signal/spec.ts';
import type { Logger } from '../link.ts';
import { readLearnerFile } from './learner-file.ts';

export interface WarmStart
  extends Pick<ReadOptions, 'label' | 'labelFrom' | 'labels' | 'group' | 'ignore' | 'time' | 'timeUnit' | 'decimal'> {
  learner?: string;
  recordings?: string[];
}

export async function warmStart(
  task: Task,
  { learner, recordings, ...reading }: WarmStart,
  logger: Logger,
): Promise<void> {
  const {
    plan,
    trainer,
    ingest: { counters },
  } = task;
  if (learner && trainer.learner.classes.length === 0) await adoptLearner(task, learner);
  if (recordings)
    await learnRecordings(task, recordings, { ...reading, warn: (text) => logger.warn({ task: plan.name }, text) });
  counters.labels = [...new Set([...counters.labels, ...trainer.classCounts.keys()])];
  logger.info({ task: plan.name, learned: trainer.learned }, 'started from files');
}

async function adoptLearner({ plan: { name, space }, trainer }: Task, path: string): Promise<void> {
  const { signal, learner } = await readLearnerFile(path);
  const [wanted, found] = [describe(space.bank?.spec, space.names), describe(signal, learner.features)];
  const sameNames =
    isUnnamed(space.names) || space.names.every((feature, at) => feature === (learner.features[at] ?? feature));
  if (wanted !== found || !sameNames) {
    const difference = wanted === found ? 'features of other names or in another order' : wanted;
    throw new Error(`${path}: it learned from ${found}, but task "${name}" has ${difference}`);
  }
  // Bank 2 begins with bank 1, so a learner of one format serves a task of the other.
  const places = space.names.map((_, at) => (at < learner.features.length ? at : -1));
  trainer.startFrom(
    { ...learner, features: space.names },
    places.length === learner.features.length ? undefined : converterOf(places),
  );
}

async function learnRecordings({ plan, trainer }: Task, paths: string[], options: ReadOptions): Promise<void> {
  const { name, space } = plan;
  const columns = space.bank || isUnnamed(space.names) ? undefined : space.names;
  const { openRecordings } = await import('../../recordings/open.ts');
  const data = await openRecordings(paths, { ...options, columns, signal: space.bank?.spec });
  if (!space.bank && data.columns.length !== space.names.length) {
    throw new Error(
      `${paths[0]}: it has ${data.columns.length} numeric columns, but task "${name}" has ${space.names.length}: ` +
        'list their names under "vector", or the others under "ignore"',
    );
  }
  const before = trainer.learned;
  if (makesCopies(plan)) {
    for await (const windows of labelledWindows(data)) {
      for (const { channels: samples, ...window } of windows) {
        const values = computeBank(space.bank as Bank, samples);
        if (!values.every(Number.isNaN)) trainer.learn({ ...window, values }, { samples });
      }
    }
  } else for await (const examples of readExamples(data, space)) for (const example of examples) trainer.learn(example);
  const { lostClasses } = data.account();
  if (lostClasses) options.warn(`${paths[0]}: ${lostClasses}`);
  if (trainer.learned === before)
    throw new Error(`${paths[0]}: nothing in it is labelled, so task "${name}" cannot start from it`);
}

function describe(signal: SignalSpec | null | undefined, features: readonly string[]): string {
  if (!signal) return `vectors of ${features.length}`;
  const { rate, window, channels } = signal;
  return `windows of ${window} samples of ${channels.map(({ name }) => name).join(', ')} at ${rate} Hz`;
}
