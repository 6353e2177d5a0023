import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { FAULTS, type Fault } from '../../simulator/faults/dice.ts';
import { filesOf } from '../../simulator/files.ts';
import { Fleet } from '../../simulator/fleet.ts';
import { loadHapt } from '../../simulator/hapt.ts';
import { bySubject, type Segment } from '../../simulator/recording.ts';
import { SOURCES, type SourceName, simulateSubjects } from '../../simulator/sources.ts';
import { positiveNumber, wholeNumber } from './options.ts';
import { saveNewFiles } from './output.ts';
import { type BrokerFlags, checkNames, findTask, withBrokerFlags } from './remote-task.ts';
import { withStop } from './stop.ts';

interface Options extends BrokerFlags {
  source: SourceName;
  task?: string;
  profile: string;
  devices?: number;
  rounds?: number;
  hapt?: string;
  out?: string;
  speed: number;
  seed: number;
  seconds?: number;
  faults?: Fault[];
}

const DEVICES = 8;
const DEVICES_MAX = 1000;
const ROUNDS_IN_FILES = 2;
const ROUNDS_MAX = 1000;

export const simulateCommand: Command = withBrokerFlags(new Command('simulate'))
  .description('stream labelled samples from a simulated fleet to a running gateway, or write them as recordings')
  .addOption(
    new Option('--source <name>', 'body motion, or pumps with faults').choices(Object.keys(SOURCES)).default('body'),
  )
  .option('--task <name>', "a task with the source's channels (default: har, or pump)")
  .option('--profile <name>', 'whose releases the devices run', 'default')
  .option('--devices <n>', `how many (default: ${DEVICES}, or all of HAPT's)`, wholeNumber(1, DEVICES_MAX))
  .option(
    '--rounds <n>',
    `how often each goes through every class (default: without end, or ${ROUNDS_IN_FILES} in files)`,
    wholeNumber(1, ROUNDS_MAX),
  )
  .addOption(new Option('--hapt <folder>', "play HAPT's training subjects once").conflicts(['source', 'rounds']))
  .addOption(
    new Option('--out <folder>', 'write a recording for each device, and send nothing').conflicts([
      'broker',
      'speed',
      'seconds',
      'faults',
    ]),
  )
  .option('--speed <factor>', 'seconds of samples in each second', positiveNumber, 10)
  .addOption(
    new Option('--faults [kinds]', `inject all faults, or some of ${FAULTS.join(',')}`)
      .preset(FAULTS.join(','))
      .argParser(parseFaults),
  )
  .option('--seed <n>', 'decides the simulated wearers or pumps, and their faults', wholeNumber(0, 2 ** 31 - 1), 1)
  .option('--seconds <n>', 'stop after this long', positiveNumber)
  .action((options: Options) => (options.out === undefined ? stream(options) : write(options.out, options)));

function parseFaults(list: string): Fault[] {
  const kinds = list.split(',').map((kind) => kind.trim()) as Fault[];
  if (kinds.every((kind) => FAULTS.includes(kind))) return kinds;
  throw new InvalidArgumentError(`Choose from ${FAULTS.join(', ')}.`);
}

async function write(folder: string, options: Options): Promise<void> {
  const subjects = await loadSubjects({ rounds: ROUNDS_IN_FILES, ...options });
  for (const segments of subjects) {
    const outputs = [...filesOf(segments)].map(([name, content]) => ({ path: join(folder, name), content }));
    for (const { path } of outputs) await mkdir(dirname(path), { recursive: true });
    await saveNewFiles(outputs, 'give --out another folder');
  }
  console.log(`Wrote ${describe(subjects, options)} to ${folder}, with the columns "label" and "subject".`);
}

async function stream(options: Options): Promise<void> {
  const { source, task = SOURCES[source].task, profile, prefix, speed, faults, seed } = options;
  checkNames({ profile });
  const { client, status, shownUrl, login } = await findTask({ ...options, task });
  await client.endAsync(true);
  if (!status?.online)
    console.error(`No gateway serves the task "${task}" at ${shownUrl} now, so nothing may be learned.`);
  const subjects = await loadSubjects(options);
  const fleet = new Fleet({
    url: login.url,
    mqtt: login.options,
    task,
    profile,
    prefix,
    faults: faults && { kinds: faults, seed },
  });
  announceReleases(fleet);
  console.error(`Playing ${describe(subjects, options)} at ${speed}× real time.`);

  await withStop(options.seconds, async (stop) => {
    try {
      await Promise.race([stop, Promise.all(subjects.map((own) => fleet.play(own, { speed })))]);
    } finally {
      await fleet.close();
    }
  });
  const devices = [...fleet.devices.values()];
  const running = devices.filter(({ model }) => model).length;
  const dropped = devices.reduce((sum, { outbox }) => sum + outbox.dropped, 0);
  console.log(`${running} of ${devices.length} devices run a release, and ${dropped} messages were dropped.`);
  const struck = fleet.faultCounts.filter(([fault]) => faults?.includes(fault));
  if (faults) console.log(`Faults: ${struck.map(([fault, count]) => `${fault} ${count}`).join(', ')}.`);
}

async function loadSubjects({ source, hapt, devices, seed, rounds = Infinity }: Options): Promise<Iterable<Segment>[]> {
  if (!hapt) return simulateSubjects(SOURCES[source], { seed, subjects: devices ?? DEVICES, rounds });
  const subjects = bySubject(await loadHapt(hapt, { subjects: 'training' }));
  if (devices && devices > subjects.length) {
    throw new Error(`${hapt} has ${subjects.length} training subjects, so --devices can be at most that`);
  }
  return subjects.slice(0, devices);
}

function describe({ length }: unknown[], { hapt, source }: Options): string {
  const { subjects } = SOURCES[source];
  return `${length} ${hapt ? 'HAPT' : 'simulated'} ${length === 1 ? subjects.slice(0, -1) : subjects}`;
}

function announceReleases(fleet: Fleet): void {
  let newest = 0;
  fleet.on('device', (subject, device) => {
    device.on('refusal', ({ message }) => console.error(`${subject} refused a release: ${message}`));
    device.on('release', ({ release, features, classes, bytes }) => {
      if (release.number <= newest) return;
      newest = release.number;
      console.log(`release ${newest}: ${features.length} features, ${classes.length} classes, ${bytes.length} bytes`);
    });
  });
}
