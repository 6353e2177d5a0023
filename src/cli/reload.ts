import { Command } from 'commander';
import { type ChangedTask, isUnchanged, type ReloadReport } from '../protocol/reload.ts';
import { type OperatorFlags, reachGateway, withOperatorFlags } from './operator.ts';
import { writeLines } from './output.ts';

export const reloadCommand: Command = withOperatorFlags(new Command('reload'))
  .description('have a running gateway read its configuration again, and add, change and remove tasks')
  .action(async (flags: OperatorFlags) => {
    const request = await reachGateway(flags);
    await writeLines(describe(await request<ReloadReport>('/reload', {})));
  });

function describe(report: ReloadReport): string[] {
  if (isUnchanged(report)) return ['Nothing has changed.'];
  return [
    ...report.added.map((task) => `Added task ${task}`),
    ...report.changed.map(describeChange),
    ...report.removed.map((task) => `Removed task ${task}. Its state is kept`),
    ...report.settings.map((key) => `Changed ${key}`),
  ];
}

function describeChange({ task, keys, profiles }: ChangedTask): string {
  const ofProfiles = Object.entries(profiles).flatMap(([what, names]) =>
    names.map((name) => `${what} profile ${name}`),
  );
  return `Changed task ${task}: ${[...keys, ...ofProfiles].join(', ')}`;
}
