import { type Command, InvalidArgumentError, Option } from 'commander';
import { counted } from '../charts/numbers.ts';
import type { SignalReport } from '../protocol/api.ts';
import type { LabelOutcome } from '../protocol/recordings.ts';
import { quote } from '../protocol/refusal.ts';
import { TIME_UNITS_MS, type TimeUnit } from '../recordings/times.ts';
import { type RemoteOperator, reachTask, type TaskFlags, taskCommand } from './operator.ts';
import { parseTime } from './options.ts';
import { writeLines } from './output.ts';

interface LabelFlags extends TaskFlags {
  from?: string;
  to?: string;
  last?: number;
}

export const labelCommand: Command = taskCommand('label', "label a stretch of a device's time on a running gateway")
  .argument('<device>')
  .argument('<class>', 'the class, or "" to take a label away')
  .option('--from <time>', 'an ISO time, local unless it has a zone, or milliseconds on the clock of the device')
  .option('--to <time>', 'the same')
  .addOption(
    new Option('--last <duration>', 'up to its latest sample, such as 30s, 5min or 2h')
      .argParser(parseDuration)
      .conflicts(['from', 'to']),
  )
  .action(label);

async function label(device: string, name: string, flags: LabelFlags): Promise<void> {
  const { from, to, last } = flags;
  if (last === undefined && (from === undefined || to === undefined))
    throw new Error('give --from and --to, or --last');
  const task = await reachTask(flags);
  const path = `/devices/${encodeURIComponent(device)}`;
  const span =
    last === undefined
      ? { from: parseTime(from as string, '--from'), to: parseTime(to as string, '--to') }
      : await latest(task, device, last);
  const { added, removed = 0 } = await task.post<LabelOutcome>(`${path}/labels`, { label: name, ...span });
  if (added === undefined) return writeLines(["The label is on its way to the device's partition."]);
  const lines = [`Added ${counted(added, 'example')}, and removed ${removed}.`];
  if (added + removed === 0)
    lines.push('No whole window of that device lies in that time, or all had that label already.');
  await writeLines(lines);
}

/** A device's clock may be anywhere, so the span ends where its samples do. */
async function latest(task: RemoteOperator, device: string, lengthMs: number): Promise<{ from: number; to: number }> {
  const { endMs } = await task.get<SignalReport>(`/devices/${encodeURIComponent(device)}/signal?after=0`);
  if (endMs === null) throw new Error(`${quote(device)} has sent no samples`);
  return { from: endMs - lengthMs, to: endMs };
}

function parseDuration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(ms|s|m|min|h|d)$/.exec(text) ?? [];
  if (!Number(amount)) throw new InvalidArgumentError('Expected a duration such as 30s, 5min or 2h.');
  return Number(amount) * TIME_UNITS_MS[unit === 'm' ? 'min' : (unit as TimeUnit)];
}
