import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import type { MqttClient } from 'mqtt';
import { checkLabel } from '../../devices/js/arguments.ts';
import { clientOf, end } from '../../devices/js/link.ts';
import type { EventMessage } from '../protocol/history.ts';
import type { ErrorMessage, InputsMessage, PredictionMessage } from '../protocol/messages.ts';
import { topicOf } from '../protocol/topics.ts';
import type { BoardFlags } from './forward/board.ts';
import { Forwarder } from './forward/forwarder.ts';
import { listPorts, portOpenings, standardInput } from './forward/port.ts';
import { Screen } from './forward/screen.ts';
import { commaList, positiveNumber, wholeNumber } from './options.ts';
import { writeLines } from './output.ts';
import {
  type BrokerFlags,
  checkNames,
  findTask,
  type RemoteTask,
  readObject,
  whyUnserved,
  withBrokerFlags,
} from './remote-task.ts';
import { withStop } from './stop.ts';

interface Flags extends BrokerFlags, BoardFlags {
  task: string;
  label?: string;
  baud: number;
}

/** How long the last messages may take after Ctrl-C. */
const LEAVING_MS = 2000;

export const forwardCommand: Command = withBrokerFlags(new Command('forward'))
  .description('make a board on a serial port a device of a running gateway')
  .argument('[port]', 'such as /dev/ttyACM0 or COM3, or - for standard input; without one, the ports are listed')
  .option('--task <name>', 'the task, which says what channels it takes')
  .option('--device <name>', 'the name to send under')
  .option('--rate <hz>', 'the samples that a sketch prints in a second (default: measured)', positiveNumber)
  .option('--label <class>', 'the class of what is measured, until another is typed')
  .option('--baud <rate>', "the number in the sketch's Serial.begin", wholeNumber(1), 115_200)
  .option(
    '--columns <a,b>',
    'a name for each printed number; those that the task lacks are left out',
    commaList(String),
  )
  .option('--profile <name>', 'whose releases to run for a sketch that only prints', 'default')
  .action(forward);

async function forward(port: string | undefined, flags: Flags): Promise<void> {
  if (port === undefined) {
    const ports = await listPorts();
    return writeLines(ports.length > 0 ? ports : ['There is no serial port. Plug the board in.']);
  }
  const { task, device, profile, label = null } = flags;
  if (task === undefined || device === undefined) throw new Error('give --task and --device');
  checkNames({ device, profile });
  checkLabel(label, undefined);
  const remote = await findTask(flags);
  try {
    const { inputs, status } = remote;
    if (!inputs || !status?.online) throw new Error(whyUnserved(remote));
    await withStop(undefined, (stop) => run(port, remote, inputs, flags, stop));
  } finally {
    await remote.client.endAsync(true);
  }
}

async function run(
  port: string,
  remote: RemoteTask,
  inputs: InputsMessage,
  flags: Flags,
  stop: Promise<void>,
): Promise<void> {
  const stopping = new AbortController();
  const interrupt = (): void => stopping.abort();
  void stop.then(interrupt);
  const isPort = port !== '-';
  const classes = (): string[] => Object.keys(remote.status?.classes ?? {});
  const screen = new Screen(flags.label ?? null, isPort ? { classes, interrupt } : undefined);
  const client = clientOf({ url: remote.login.url, mqtt: remote.login.options }, flags);
  const forwarder = new Forwarder({ remote, client, flags, screen }, inputs);
  const { signal } = stopping;
  const stopped = new Promise<void>((resolve) => signal.addEventListener('abort', () => resolve()));
  try {
    await showAnswers(remote, client, flags.device, screen, signal);
    for await (const opening of isPort ? portOpenings(port, flags.baud, signal) : standardInput(signal)) {
      if (isPort) screen.say(`Opened ${port} at ${flags.baud} baud.`);
      await forwarder.follow(opening, signal);
      if (isPort && !signal.aborted) screen.say(`${port} is gone. Waiting for it to come back.`);
    }
    await Promise.race([forwarder.flush(), stopped.then(() => sleep(LEAVING_MS, undefined, { ref: false }))]);
  } finally {
    interrupt();
    screen.close();
    await forwarder.close();
    await end(client, true);
  }
  screen.say(forwarder.summary());
  if (!isPort && forwarder.trouble) throw new Error(`nothing was sent: ${forwarder.trouble}`);
  if (forwarder.droppedCount > 0) process.exitCode = 1;
}

/** Shows what the gateway says of the device, and whether it can be reached. */
async function showAnswers(
  remote: RemoteTask,
  client: MqttClient,
  device: string,
  screen: Screen,
  stop: AbortSignal,
): Promise<void> {
  let isAway = false;
  client.on('error', () => {});
  client.on('close', () => {
    if (!isAway && !stop.aborted)
      screen.say(`The broker at ${remote.shownUrl} is away. Up to 4 MiB of samples wait for it.`);
    isAway = true;
  });
  client.on('connect', () => {
    if (isAway) screen.say('The broker is back.');
    isAway = false;
  });

  const [predictions, events, errors] = (['predictions', 'events', 'errors'] as const).map((route) =>
    topicOf(remote, route, device),
  );
  remote.client.on('message', (topic, payload) => {
    if (topic === predictions) screen.predictAtGateway(readObject<PredictionMessage>(payload));
    const event = topic === events && readObject<EventMessage>(payload);
    if (event) screen.event(event.label, event.count);
    const error = topic === errors && readObject<ErrorMessage>(payload);
    if (error) screen.warn(error.code === undefined ? `the gateway refused a message: ${error.error}` : error.error);
  });
  await remote.client.subscribeAsync([predictions, events, errors]).catch((error) => {
    // The gateway's broker would acknowledge this device's messages, and drop them.
    throw error.packet ? new Error(`this credential may not speak for "${device}": change --device`) : error;
  });
}
