import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { stringify } from 'yaml';
import { ROOT } from './needs.ts';

const COMMAND = join(ROOT, 'dist/src/cli/main.js');

function start(args: string[]) {
  const child = spawn(process.execPath, [COMMAND, ...args], { stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  async function stop(signal: NodeJS.Signals) {
    child.kill(signal);
    return (await exited)[0];
  }
  return { child, stop };
}

/** `whittle cluster start` on free ports, and `whittle serve --nats` for each worker. The caller closes it. */
export async function openCluster(folder: string, tasks: object, partitions = 2) {
  const flags = [
    '--folder',
    join(folder, 'nats'),
    '--nats-port',
    '0',
    '--mqtt-port',
    '0',
    '--partitions',
    `${partitions}`,
  ];
  const command = start(['cluster', 'start', ...flags]);
  command.child.stderr.pipe(process.stderr);
  const servers = [];
  for await (const line of createInterface(command.child.stdout)) {
    const [, name, pid, nats, mqtt] = line.match(/^Server (\w) \(process (\d+)\): (\S+) for workers, (\S+) for/) ?? [];
    if (pid && servers.push({ name, pid: Number(pid), nats, mqtt }) === 3) break;
  }
  if (servers.length < 3) throw new Error('the cluster did not start');
  const urls = servers.map(({ nats }) => nats);
  const nats = await connect({ servers: urls, maxReconnectAttempts: -1, reconnectTimeWait: 100 });
  const { streams } = await jetstreamManager(nats, { checkAPI: false });
  const workers = [];

  /** `assignments` follows what its log says that it holds. */
  async function addWorker(ownTasks = tasks) {
    const state = join(folder, `worker-${workers.length}`);
    mkdirSync(state);
    writeFileSync(join(state, 'whittle.yaml'), stringify({ tasks: ownTasks }));
    const { child, stop } = start([
      'serve',
      '--config',
      join(state, 'whittle.yaml'),
      '--state',
      state,
      '--http-port',
      '0',
      '--nats',
      urls.join(),
    ]);
    const worker = { state, stop, pid: child.pid, assignments: new Set(), log: [], publicKey: '' };
    workers.push(worker);
    await new Promise((resolve, reject) => {
      createInterface(child.stderr).on('line', (line) => {
        if (process.env.WHITTLE_DEBUG) console.error(child.pid, line);
        if (!line.startsWith('{')) return reject(new Error(line));
        const { msg, task, partition, publicKey } = worker.log[worker.log.push(JSON.parse(line)) - 1];
        if (msg === 'ready') resolve(Object.assign(worker, { publicKey }));
        if (msg === 'took an assignment') worker.assignments.add(`${task}.${partition}`);
        if (msg === 'left an assignment' || msg === 'gave up an assignment')
          worker.assignments.delete(`${task}.${partition}`);
      });
    });
    return worker;
  }

  const logsOf = (task: string) =>
    Promise.all(Array.from({ length: partitions }, (_, at) => streams.info(`whittle-${task}-${at}`)));
  return {
    servers,
    nats,
    addWorker,
    logsOf,
    /** How many entries the task's partitions have ever stored, by the servers' own count. */
    stored: async (task: string) => (await logsOf(task)).reduce((sum, { state }) => sum + state.last_seq, 0),
    async close() {
      await Promise.all([nats.close(), ...workers.map(({ stop }) => stop('SIGKILL'))]);
      await command.stop('SIGTERM');
    },
  };
}
