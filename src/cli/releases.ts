import { Command, Option } from 'commander';
import { figure, percent } from '../charts/numbers.ts';
import type { ReleaseReport } from '../protocol/api.ts';
import { APPROVAL_STAGES, type ApprovalStage, type CommandMessage, type Move } from '../protocol/commands.ts';
import { reachTask, type TaskFlags, taskCommand } from './operator.ts';
import { wholeNumber } from './options.ts';
import { writeLines } from './output.ts';
import { layOut } from './table.ts';

type Flags = TaskFlags & { profile?: string };

const MOVES = {
  waiting: 'waits for approval',
  canary: 'goes to the canaries',
  current: 'goes to every device',
  rolledBack: 'is rolled back',
};
const PAUSED = 'New releases wait for approval until "whittle releases resume".';
const releaseNumber = wholeNumber(1);

export const releasesCommand: Command = new Command('releases')
  .description("list a running gateway's releases, and approve, pin or roll back")
  .addCommand(
    profileCommand('list', 'list the releases that the gateway keeps, the newest first')
      .option('--json', 'as the HTTP API gives them')
      .action(list),
  )
  .addCommand(
    profileCommand('approve', 'move a release on: from waiting to the canaries, or from there to every device')
      .argument(
        '[release]',
        'its number (default: the one with the canaries, or else the one that waits)',
        releaseNumber,
      )
      .addOption(
        new Option('--stage <stage>', 'refuse unless it is at this stage (default: where it is now)').choices(
          APPROVAL_STAGES,
        ),
      )
      .action(approve),
  )
  .addCommand(
    profileCommand('pin', 'keep every device on one model, and pause automatic releases')
      .argument('[release]', 'its number (default: the current one)', releaseNumber)
      .action((release: number | undefined, flags: Flags) => send({ command: 'pin', release }, flags, PAUSED)),
  )
  .addCommand(
    profileCommand('rollback', 'go back to an earlier model under a new number, and pause automatic releases')
      .argument('[to]', "the earlier release's number (default: the one before)", releaseNumber)
      .action((to: number | undefined, flags: Flags) => send({ command: 'rollback', to }, flags, PAUSED)),
  )
  .addCommand(
    profileCommand('resume', 'end a pin, or the pause after a roll-back').action((flags: Flags) =>
      send({ command: 'resume' }, flags, 'Releases are no longer paused.'),
    ),
  )
  .addCommand(
    taskCommand('renumber', 'raise the release counter, and issue the current models again')
      .argument('<from>', 'the lowest number from now on', releaseNumber)
      .action((from: number, flags: Flags) => send({ command: 'renumber', from }, flags)),
  );

function profileCommand(name: string, description: string): Command {
  return taskCommand(name, description).option('--profile <name>', 'the profile, in a task that has several');
}

async function list(flags: Flags & { json?: boolean }): Promise<void> {
  const kept = await (await reachTask(flags)).get<ReleaseReport[]>('/releases');
  const releases = kept.filter(({ profile }) => profile === (flags.profile ?? profile));
  const table = layOut({
    headings: ['Profile', 'Release', 'Stage', 'Made (UTC)', 'Features', 'Bytes', 'Score', 'Devices'],
    rows: releases.map(({ profile, number, stage, atMs, features, bytes, score, running, reason }) => ({
      name: profile,
      figures: [
        `${number}`,
        stage === 'rolledBack' ? 'rolled back' : stage,
        new Date(atMs).toISOString().slice(0, 16).replace('T', ' '),
        figure(features),
        figure(bytes),
        score === null ? '' : percent(score),
        figure(running),
      ],
      remark: reason,
    })),
  });
  const none = flags.profile ? `There is no release for a profile "${flags.profile}".` : 'There is no release yet.';
  await writeLines(flags.json ? [JSON.stringify(releases, null, 2)] : table.length > 0 ? table : [none]);
}

/** Names the release and the stage that it finds, so that two who approve at once move it on by one stage. */
async function approve(release: number | undefined, flags: Flags & { stage?: ApprovalStage }): Promise<void> {
  const kept = await (await reachTask(flags)).get<ReleaseReport[]>('/releases');
  const meant = kept.filter(
    ({ profile, number }) => profile === (flags.profile ?? profile) && number === (release ?? number),
  );
  const stage = flags.stage ?? APPROVAL_STAGES.findLast((each) => meant.some((found) => found.stage === each));
  const number = release ?? meant.find((found) => found.stage === stage)?.number;
  await send({ command: 'approve', release: number, stage }, flags);
}

async function send(command: CommandMessage, flags: Flags, ...remarks: string[]): Promise<void> {
  const { moves = [] } = await (await reachTask(flags)).command({
    ...command,
    profile: flags.profile,
  } as CommandMessage);
  const describe = ({ number, profile, stage }: Move): string => `Release ${number} of "${profile}" ${MOVES[stage]}.`;
  await writeLines([...moves.map(describe), ...remarks]);
}
