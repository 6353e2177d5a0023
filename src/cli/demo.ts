import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { Fleet } from '../../simulator/fleet.ts';
import { WRIST_SENSOR } from '../../simulator/gestures.ts';
import { SOURCES, type SourceName } from '../../simulator/sources.ts';
import { createGateway } from '../gateway/gateway.ts';
import { featureNames } from '../library.ts';
import { choosePorts, claimFolder, keepPorts } from './demo/folder.ts';
import { showLines } from './demo/lines.ts';
import { runScenario } from './demo/run.ts';
import { haptScenario, type Scenario, simulatedScenario } from './demo/scenario.ts';
import { showScreen } from './demo/screen.ts';
import { DemoState } from './demo/state.ts';
import { EVENTS_TASK, startWrist } from './demo/wrist.ts';
import { positiveNumber, wholeNumber } from './options.ts';
import { withStop } from './stop.ts';

interface Options {
  source: SourceName;
  seconds?: number;
  hapt?: string;
  seed: number;
  lan?: boolean;
  state: string;
}

const RELEASES = {
  format: 2 as const,
  profiles: { default: { features: 16, maxBytes: 1024 } },
  releases: { intervalSeconds: 3 },
};
/** Short windows, so that a phone answers within about a second of a gesture. */
const PHONE_SIGNAL = { rate: 50, window: 64, hop: 16, channels: ['ax', 'ay', 'az', 'gx', 'gy', 'gz'] };

export const demoCommand: Command = new Command('demo')
  .description('watch a gateway learn from a fleet of devices, and release models to them')
  .addOption(
    new Option('--source <name>', 'body motion, or pumps with faults').choices(Object.keys(SOURCES)).default('body'),
  )
  .option('--seconds <n>', 'stop after this long (default: at Ctrl-C)', positiveNumber)
  .addOption(
    new Option('--hapt <folder>', 'play the HAPT recordings in place of simulated wearers').conflicts('source'),
  )
  .option(
    '--seed <n>',
    'decides the simulated wearers or pumps, and the order of classes',
    wholeNumber(0, 2 ** 31 - 1),
    1,
  )
  .option('--lan', 'let phones on the local network pair, over HTTPS')
  .option('--state <folder>', 'where the demo keeps paired phones, and what you teach it', 'whittle-demo')
  .action(demo);

async function demo({ source, seconds, hapt, seed, lan = false, state: folder }: Options): Promise<void> {
  if (hapt && process.stderr.isTTY) console.error('Reading HAPT…');
  const scenario = hapt ? await haptScenario(hapt, seed) : simulatedScenario(source, seed);
  // It also comes from a terminal that closes, and the demo must not outlive that.
  let isHungUp = false;
  process.once('SIGHUP', () => {
    isHungUp = true;
  });
  const state = await withStop(seconds, (stop) => runDemo(scenario, stop, resolve(folder), lan));
  if (isHungUp)
    return console.error('The demo has saved and ended on SIGHUP. Only "whittle serve" has a file to reload.');
  if (!state.newest) throw new Error('the demo ended before a model was released. Give it 10 seconds or more');
}

async function runDemo(scenario: Scenario, stop: Promise<void>, folder: string, opensLan: boolean): Promise<DemoState> {
  const { task, signal, subjects } = scenario.source;
  const tasks = {
    [task]: { signal, ...RELEASES },
    gestures: { signal: PHONE_SIGNAL, ...RELEASES },
    [EVENTS_TASK]: { signal: WRIST_SENSOR, events: true, ...RELEASES },
  };
  await claimFolder(folder, [task, EVENTS_TASK]);
  const { ports, taken } = await choosePorts(folder, opensLan);
  const config = {
    mqtt: { port: ports.mqtt },
    http: { port: ports.http },
    lan: opensLan && { port: ports.lan },
    tasks,
  };
  const gateway = await createGateway({ config, state: folder });
  const broker = gateway.addresses.mqtt as string;
  const fleet = new Fleet({ url: broker, task, frameMs: 1000 });
  const state = new DemoState(
    {
      title: scenario.title,
      subjects,
      bankSize: featureNames({ ...signal, format: RELEASES.format }).length,
      broker,
      task,
      folder,
      dashboard: gateway.dashboard as string,
    },
    fleet,
  );
  gateway.releases$.subscribe((release) => release.task === task && state.addRelease(release));
  gateway.status$.subscribe((status) => status.task === task && state.setStatus(status));
  const closeView = process.stdout.isTTY && process.env.TERM !== 'dumb' ? showScreen(state) : showLines(state);
  const ending = new AbortController();
  const stopWrist = startWrist(gateway, (text) => state.note(text));
  try {
    await keepPorts(folder, ports, gateway.addresses);
    for (const port of taken)
      state.note(`port ${port} is in use, so the demo has moved: pair phones that used it again`);
    await Promise.race([stop, gateway.closed, runScenario(scenario, fleet, state, ending.signal)]);
  } finally {
    ending.abort();
    closeView();
    await Promise.all([fleet.close(), stopWrist()]);
    await gateway.close();
  }
  return state;
}
