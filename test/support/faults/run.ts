// Kills a gateway again and again under a crowd of faulty devices, lets things settle, and audits the outcome.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import mqtt from 'mqtt';
import { stringify } from 'yaml';
import { FAULTS } from '../../../simulator/faults/dice.ts';
import { createRandom } from '../../../simulator/random.ts';
import { reachTask } from '../../../src/cli/operator.ts';
import { auditMessages, auditModels } from './audit.ts';
import { Crowd, TASKS } from './crowd.ts';
import { Processes, steadyPort } from './processes.ts';

export interface FaultRun {
  seed: number;
  kills: number;
  /** Mosquitto is stopped with this signal now and then. Without one, the broker is the embedded one. */
  mosquitto?: 'SIGTERM' | 'SIGKILL';
  sabotage?: 'acknowledges before storing' | 'forgets what it has seen';
  /** After so many kills the broker is stopped and started. The embedded one goes with its gateway, by SIGTERM. */
  killsPerRestart?: number;
  /** Ends the kills early. What has happened by then is still audited. */
  signal?: AbortSignal;
  onKill?(count: number): void;
}

const EARLY_KILL_CHANCE = 0.15;
const LIFE_MS_MAX = 1000;
const RUSH_MS_MAX = 20;
const CLOCK_ERROR_MS_MAX = 3_600_000;
const SETTLE_MS_MAX = 100_000;

export async function runFaults(run: FaultRun) {
  const folder = mkdtempSync(join(tmpdir(), 'whittle-faults-'));
  const processes = new Processes(folder);
  const port = await steadyPort();
  const url = `mqtt://127.0.0.1:${port}`;
  let crowd: Crowd;
  try {
    await processes.bundleGateway();
    const stage = await setStage(folder, processes, port, run);
    crowd = new Crowd(url, run.seed);
    const { gateway, ...counts } = await torment(stage, crowd, run);
    const devicesBehind = await settle(url, crowd);
    await crowd.close();
    await drain(gateway);
    const sum = (count) => crowd.members.reduce((total, member) => total + count(member), 0);
    return {
      ...counts,
      ...Object.fromEntries(FAULTS.map((fault) => [fault, sum(({ injector }) => injector.counts[fault])])),
      rebootsInUpdate: sum(({ device }) => device.rebootsInUpdate),
      acknowledged: crowd.acknowledged.size,
      ...(await auditMessages(folder, crowd)),
      ...auditModels(folder, crowd),
      devicesBehind,
      errors: processes.errors,
    };
  } finally {
    await Promise.all([crowd?.close(), processes.killAll()]);
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Leaves a gateway running, so that an outside broker has its subscriptions before any device sends. */
async function setStage(folder: string, processes: Processes, port: number, { mosquitto, sabotage }: FaultRun) {
  const [config, state, tape] = ['whittle.yaml', 'state', 'tape'].map((name) => join(folder, name));
  writeFileSync(config, stringify({ tasks: TASKS }));
  mkdirSync(tape);
  const network = mosquitto ? ['--broker', `mqtt://127.0.0.1:${port}`] : ['--mqtt-port', `${port}`];
  const flags = ['--config', config, '--state', state, '--http-port', '0', ...network];
  const startGateway = (clockOffsetMs: number) => processes.startGateway(flags, { tape, clockOffsetMs, sabotage });
  let broker = mosquitto && processes.startMosquitto(port);
  await broker?.ready;
  const first = startGateway(0);
  await first.ready;
  return {
    state,
    first,
    startGateway,
    async restartMosquitto() {
      await broker.stop(mosquitto);
      broker = processes.startMosquitto(port);
      await broker.ready;
    },
  };
}

async function torment({ state, first, startGateway, restartMosquitto }, crowd: Crowd, run: FaultRun) {
  const { seed, kills, mosquitto, killsPerRestart = 10, signal, onKill } = run;
  const { uniform } = createRandom(seed, 1000);
  const live = () => sleep(uniform() * LIFE_MS_MAX);
  const rush = () => crowd.burst().then(() => sleep(uniform() * RUSH_MS_MAX));
  let [gateway, startMs, brokerRestarts, earlyKills] = [first, 0, 0, 0];
  const start = () => startGateway(Math.round((2 * uniform() - 1) * CLOCK_ERROR_MS_MAX));
  async function restart() {
    const begunMs = performance.now();
    gateway = start();
    await gateway.ready;
    startMs = performance.now() - begunMs;
  }

  await crowd.untilAllRunAModel();
  let count = 0;
  while (count < kills && !signal?.aborted) {
    count++;
    // The current model under a new number is a release that needs no luck with the gate.
    const task = Object.keys(TASKS)[count % 2];
    await (await reachTask({ state, task })).command({ command: 'renumber', from: 1 });
    await live();
    if (count % killsPerRestart === 0) {
      await rush();
      await (mosquitto ? restartMosquitto() : drain(gateway).then(restart));
      brokerRestarts++;
      await Promise.all([live(), sleep(mosquitto ? 1000 : 0)]);
    }
    await rush();
    await gateway.stop('SIGKILL');
    if (uniform() < EARLY_KILL_CHANCE) {
      // The second half of a start is where it checks and recovers the state.
      const starting = start();
      await sleep((0.5 + uniform() / 2) * startMs);
      await starting.stop('SIGKILL');
      earlyKills++;
    }
    onKill?.(count);
    await restart();
  }
  return { gateway, kills: count, earlyKills, brokerRestarts };
}

async function drain(gateway): Promise<void> {
  const code = await gateway.stop('SIGTERM');
  if (code !== 0) throw new Error(`the gateway ended with ${code} on SIGTERM`);
}

/** Gives how many devices do not come to run the newest release of a gateway that has nothing left to do. */
async function settle(url: string, crowd: Crowd): Promise<number> {
  const deadlineMs = performance.now() + SETTLE_MS_MAX;
  await Promise.race([crowd.calmDown(), sleep(SETTLE_MS_MAX, undefined, { ref: false })]);
  const client = await mqtt.connectAsync(url);
  const statuses = new Map();
  client.on('message', (topic, payload) => statuses.set(topic.split('/')[1], JSON.parse(`${payload}`)));
  await client.subscribeAsync('whittle/+/status');
  // A message that is refused changes only a count, which shows that the broker has delivered all before it.
  for (const task of Object.keys(TASKS)) await client.publishAsync(`whittle/${task}/samples/last`, '{', { qos: 1 });
  const isBehind = ({ task, device }): boolean => {
    const { rejected, pending, releases } = statuses.get(task) ?? {};
    return !(rejected > 0 && pending === 0 && device.model && device.model.release.number === releases.default);
  };
  while (crowd.members.some(isBehind) && performance.now() < deadlineMs) await sleep(50);
  const behind = crowd.members.filter(isBehind).length;
  await client.endAsync(true);
  return behind;
}
