// `whittle recordings check`: reads files as `train` would, and learns nothing.
import { Command } from 'commander';
import { printable } from '../recordings/errors.ts';
import { openRecordings } from '../recordings/open.ts';
import { describeAccount } from './account-text.ts';
import { type DataFlags, dataOptionsOf, withDataFlags } from './data-flags.ts';
import { writeLines } from './output.ts';
import { withProgress } from './progress.ts';

export const checkCommand: Command = withDataFlags(new Command('check'))
  .description('show what would be read from these files, and what left out')
  .optionsGroup('Options:')
  .option('--json', 'write JSON')
  .action(check);

async function check(paths: string[], flags: DataFlags & { json?: boolean }): Promise<void> {
  if (flags.events && flags.rate === undefined) throw new Error('events are found in raw samples: give --rate');
  const notes: string[] = [];
  const skipClasses = [...(flags.skipClasses ?? []), ...(flags.background === undefined ? [] : [flags.background])];
  const data = await openRecordings(paths, { ...dataOptionsOf(flags), skipClasses, warn: (note) => notes.push(note) });
  await withProgress('Reading', async (report) => {
    const batches = flags.events ? data.segments() : data.signal ? data.windows() : data.rows();
    for await (const _ of batches) report(data.shareRead());
  });
  const account = data.account();
  const json = (): string[] =>
    JSON.stringify({ ...account, notes }, null, 2)
      .split('\n')
      .map(printable);
  await writeLines(flags.json ? json() : describeAccount(account, data.signal, notes));
}
