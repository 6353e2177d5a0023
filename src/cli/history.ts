// `whittle history`: from a task's gateway or, when none is running, from its state folder.
import type { Command } from 'commander';
import { Duration } from 'luxon';
import { reportHistory } from '../pipeline/ingest/history/report.ts';
import type { DeviceHistory, HistoryQuery, HistoryReport } from '../protocol/history.ts';
import { printable } from '../recordings/errors.ts';
import { reachIfRunning, type TaskFlags, taskCommand } from './operator.ts';
import { parseTime } from './options.ts';
import { warn, writeLines } from './output.ts';
import { layOut } from './table.ts';

interface HistoryFlags extends TaskFlags {
  device?: string;
  from?: string;
  to?: string;
  json?: boolean;
}

export const historyCommand: Command = taskCommand(
  'history',
  'show how long each state lasted, and how many events there were',
)
  .option('--device <name>', 'only this device')
  .option('--from <time>', 'an ISO time, local unless it has a zone, or milliseconds since 1970')
  .option('--to <time>', 'the same, and exclusive')
  .option('--json', 'print the totals and the entries as JSON')
  .action(async (flags: HistoryFlags) => {
    const [from, to] = (['from', 'to'] as const).map((key) => {
      const text = flags[key];
      return text === undefined ? undefined : new Date(parseTime(text, `--${key}`)).getTime();
    });
    if ((from ?? -Infinity) >= (to ?? Infinity)) throw new Error('--from must be before --to');
    const report = await read(flags, { device: flags.device, from, to });
    for (const { device, keptFrom } of report.devices) {
      if (keptFrom !== undefined)
        warn(
          `${printable(device)}: what came before ${new Date(keptFrom).toISOString()} was dropped. Raise history.entries to keep more`,
        );
    }
    if (flags.json) return writeLines([JSON.stringify(report, null, 2)]);
    const table = layOut({ headings: ['Device', 'Time', 'Events'], rows: report.devices.flatMap(rowsOf) });
    await writeLines(table.length > 0 ? table : ['No event and no state is known in that time.']);
  });

async function read(flags: TaskFlags, query: HistoryQuery): Promise<HistoryReport> {
  const task = await reachIfRunning(flags);
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, `${value}`]]));
  if (task) return task.get(`/history?${new URLSearchParams(given)}`);
  const { withStoredTask } = await import('../gateway/state/stored-task.ts');
  let report: HistoryReport = { devices: [] };
  await withStoredTask(flags.state, flags.task, async ({ ingest }) => {
    report = reportHistory(ingest, query);
  });
  return report;
}

function rowsOf({ device, seconds, counts }: DeviceHistory): { name: string; figures: string[]; remark: string }[] {
  const lasted = (length: number): string => Duration.fromObject({ seconds: Math.round(length) }).toFormat('h:mm:ss');
  return [
    ...Object.entries(seconds).map(([label, length]) => ({
      name: device,
      figures: [lasted(length), ''],
      remark: label,
    })),
    ...Object.entries(counts).map(([label, count]) => ({ name: device, figures: ['', `${count}`], remark: label })),
  ];
}
