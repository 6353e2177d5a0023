import { Command } from 'commander';
import { printable } from '../recordings/errors.ts';
import { commaList, positiveNumber } from './options.ts';
import { hasLabels, withLabelFlags, withReadingFlags } from './reading-flags.ts';
import { type BrokerFlags, checkNames, findTask, whyUnserved, withBrokerFlags } from './remote-task.ts';
import { type FeedFlags, openFeed } from './replay/feed.ts';
import { Player, type PlayFlags } from './replay/player.ts';
import { describe, type Summary } from './replay/summary.ts';
import { withStop } from './stop.ts';

interface Flags extends BrokerFlags, FeedFlags, PlayFlags {
  task: string;
  json?: boolean;
}

const names = commaList(String);

export const replayCommand: Command = withLabelFlags(withReadingFlags(withBrokerFlags(new Command('replay'))))
  .description('send recordings or tables to a running gateway, as a device would')
  .argument('<data...>', 'files, folders or zip archives')
  .requiredOption('--task <name>', 'the task, which says what columns and rate it takes')
  .option('--device <name>', 'the name to send under; with --group, the start of each name', 'replay')
  .option('--withhold-labels', 'teach nothing: use the labels only to score the predictions')
  .option('--columns <a,b>', "the columns to send, in the task's order (default: those with the task's names)", names)
  .option('--ignore <a,b>', 'columns to leave out, for a task whose vectors have no names', names)
  .option('--keep <a,b>', 'columns to send to such a task although they look like a time or an id', names)
  .option(
    '--speed <factor>',
    'seconds of recording in each second (default: as fast as they are taken)',
    positiveNumber,
  )
  .option('--json', 'write the summary as JSON')
  .action(replay);

async function replay(paths: string[], flags: Flags): Promise<void> {
  checkNames({ device: flags.device });
  if (flags.withholdLabels && !hasLabels(flags)) {
    throw new Error('--withhold-labels needs labels to score by. Give --label or --label-from, or --labels');
  }
  const remote = await findTask(flags);
  let summary: Summary;
  try {
    if (!remote.inputs || !remote.status?.online) throw new Error(whyUnserved(remote));
    const player = new Player(remote, await openFeed(paths, remote.inputs, flags), flags);
    summary = await withStop(undefined, (stop) => player.play(stop));
  } finally {
    await remote.client.endAsync(true);
  }
  console.log(flags.json ? JSON.stringify(summary) : describe(summary).map(printable).join('\n'));
  if (summary.refused > 0 || summary.interrupted) process.exitCode = 1;
}
