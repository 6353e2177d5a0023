// `whittle classes` and `whittle forget`: an operator's commands to a running gateway.
import { Command } from 'commander';
import type { CommandMessage } from '../protocol/commands.ts';
import { type TaskFlags as Flags, reachTask, taskCommand } from './operator.ts';
import { writeOutput } from './output.ts';

export const classesCommand: Command = new Command('classes')
  .description("rename, merge or delete the classes of a running gateway's task")
  .addCommand(
    taskCommand('rename', 'give a class another name')
      .arguments('<class> <name>')
      .action((label: string, to: string, flags: Flags) => send({ command: 'rename', class: label, to }, flags)),
  )
  .addCommand(
    taskCommand('merge', 'make one class of several')
      .arguments('<classes...>')
      .requiredOption('--into <class>', 'the class that they become, old or new')
      .action((classes: string[], flags: Flags & { into: string }) =>
        send({ command: 'merge', classes, into: flags.into }, flags),
      ),
  )
  .addCommand(
    taskCommand('delete', 'delete a class and its examples')
      .arguments('<class>')
      .action((label: string, flags: Flags) => send({ command: 'delete', class: label }, flags)),
  )
  .addCommand(
    taskCommand('admit', 'let a class into releases although it looks like another')
      .arguments('<class>')
      .action((label: string, flags: Flags) => admit({ class: label }, flags)),
  );

export const admitCommand: Command = taskCommand(
  'admit',
  "let a device's examples into releases although they are unlike the rest",
)
  .arguments('<device>')
  .action((device: string, flags: Flags) => admit({ device }, flags));

async function admit(what: { class: string } | { device: string }, flags: Flags): Promise<void> {
  await (await reachTask(flags)).command({ command: 'admit', ...what });
  await writeOutput(['It is let in, and a new release follows.\n']);
}

export const forgetCommand: Command = taskCommand('forget', "make a running gateway forget a device's data")
  .arguments('<device>')
  .action((device: string, flags: Flags) => send({ command: 'forget', device }, flags));

async function send(message: CommandMessage, flags: Flags): Promise<void> {
  const { examples = 0 } = await (await reachTask(flags)).command(message);
  const verb = message.command === 'rename' || message.command === 'merge' ? 'Relabelled' : 'Dropped';
  await writeOutput([`${verb} ${examples} remembered ${examples === 1 ? 'example' : 'examples'}.\n`]);
}
