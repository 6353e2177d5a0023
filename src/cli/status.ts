import { Command } from 'commander';
import { counted, figure, percent } from '../charts/numbers.ts';
import type { GatewayReport } from '../protocol/api.ts';
import type { ProfileStatus, StatusMessage } from '../protocol/status.ts';
import { printable } from '../recordings/errors.ts';
import { type OperatorFlags, reachGateway, withOperatorFlags } from './operator.ts';
import { writeLines } from './output.ts';

export const statusCommand: Command = withOperatorFlags(new Command('status'))
  .description('show what a running gateway has learned and released')
  .option('--json', 'as the HTTP API gives it')
  .action(async (flags: OperatorFlags & { json?: boolean }) => {
    const report = await (await reachGateway(flags))<GatewayReport>('/status');
    const paragraphs = Object.entries(report.tasks).map(([name, status]) => describeTask(name, status).map(printable));
    await writeLines(
      flags.json ? [JSON.stringify(report, null, 2)] : paragraphs.flatMap((lines) => ['', ...lines]).slice(1),
    );
  });

/** A few windows are always left out, between those that train and those that are held out. */
const FORGETTING_SHARE = 0.8;

function describeTask(name: string, status: StatusMessage): string[] {
  const {
    accepted,
    rejected,
    duplicates,
    gaps,
    shed,
    pending,
    classes,
    devices,
    profiles,
    drift,
    warnings = [],
    remembered = Infinity,
  } = status;
  const total = Object.values(classes).reduce((sum, count) => sum + count, 0);
  const troubles = { refused: rejected, repeated: duplicates, missing: gaps, shed, pending };
  const alarms = drift.errors.alarms + drift.inputs.alarms;
  return [
    `Task ${name}`,
    `  Messages  ${[`${figure(accepted)} accepted`, ...listCounts(troubles)].join(', ')}`,
    `  Examples  ${listCounts(classes).join(', ') || 'none yet: label some samples'}`,
    ...(remembered < FORGETTING_SHARE * total
      ? [`            ${figure(remembered)} of these ${figure(total)} are remembered`]
      : []),
    `  Devices   ${[`${figure(devices.online)} online`, ...listCounts({ behind: devices.behind, 'without a model': devices.withoutModel })].join(', ')}`,
    ...(alarms > 0 ? [`  Drift     ${counted(alarms, 'alarm')}`] : []),
    ...warnings.map(({ message }) => `  Warning   ${message}`),
    ...Object.entries(profiles).flatMap(([profile, each]) => describeProfile(profile, each)),
  ];
}

function listCounts(counts: Record<string, number>): string[] {
  return Object.entries(counts).flatMap(([name, count]) => (count > 0 ? `${figure(count)} ${name}` : []));
}

function describeProfile(name: string, status: ProfileStatus): string[] {
  const { release, features = [], bytes = 0, score, unvalidated = [], reason, canary, waiting, paused } = status;
  const size = `${counted(features.length, 'feature')} in ${counted(bytes, 'byte')}`;
  const basis = unvalidated.length > 0 ? ', partly on its training examples' : '';
  const lines = [
    release && `Release   ${release}: ${size}${typeof score === 'number' ? `, scoring ${percent(score)}${basis}` : ''}`,
    status.newDeviceScore !== undefined && `Expect    ${percent(status.newDeviceScore)} on a new device`,
    canary && `Canary    ${canary.release}: ${canary.reason}`,
    waiting && `Waiting   ${waiting}`,
    paused && `Paused    ${paused}`,
    `Gate      ${reason}`,
  ];
  return [`  Profile ${name}`, ...lines.filter(Boolean).map((line) => `    ${line}`)];
}
