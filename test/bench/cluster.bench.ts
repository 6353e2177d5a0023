// Three NATS servers and two workers on this machine: HAPT against a single gateway, and what a partition costs.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import mqtt from 'mqtt';
import { BehaviorSubject, filter, firstValueFrom, timer } from 'rxjs';
import { sendSegments } from '../../simulator/fleet.ts';
import { loadHapt } from '../../simulator/hapt.ts';
import { BODY_SIGNAL } from '../../simulator/recording.ts';
import { scoreModel } from '../../simulator/score.ts';
import { SOURCES, simulateSegments } from '../../simulator/sources.ts';
import { encode } from '../../src/protocol/encoding.ts';
import { openCluster } from '../support/cluster.ts';
import { runHaptLoop } from '../support/hapt-loop.ts';
import { findProgram } from '../support/needs.ts';
import { checkTarget, findData, mean, printTable } from './report.ts';

const SEEDS = [1, 2, 3];
const PARTITIONS = 8;
const LOAD = { devices: 1000, connections: 100, seconds: 30, labelledOneIn: 10 };
const IDLE_SECONDS = 10;

async function withCluster(task, partitions, use) {
  const folder = mkdtempSync(join(tmpdir(), 'whittle-bench-'));
  const cluster = await openCluster(folder, { har: { signal: BODY_SIGNAL, ...task } }, partitions);
  try {
    const workers = await Promise.all([cluster.addWorker(), cluster.addWorker()]);
    const url = cluster.servers[0].mqtt;
    const client = await mqtt.connectAsync(url);
    const [status$, model$] = [new BehaviorSubject({}), new BehaviorSubject(undefined)];
    client.on('message', (topic, payload) =>
      topic.endsWith('status') ? status$.next(JSON.parse(`${payload}`)) : model$.next(payload),
    );
    await client.subscribeAsync(['whittle/har/status', 'whittle/har/models/default']);
    const until = (holds) => firstValueFrom(status$.pipe(filter(holds)));
    await until(({ online }) => online);
    return await use({ ...cluster, workers, url, until, model$ }).finally(() => client.endAsync(true));
  } finally {
    await cluster.close();
    rmSync(folder, { recursive: true });
  }
}

async function compareOnHapt(folder) {
  const [training, unseen] = await Promise.all(
    ['training', 'unseen'].map((subjects) => loadHapt(folder, { subjects })),
  );
  const rows = [];
  for (const seed of SEEDS) {
    const single = await runHaptLoop(folder, { seed });
    const spread = await withCluster(
      { seed, profiles: { default: { features: 16 } } },
      PARTITIONS,
      async ({ url, until, model$ }) => {
        await sendSegments(training, { url, task: 'har' });
        await until(({ learned, pending }) => learned === single.examples && pending === 0);
        return scoreModel(new Uint8Array(model$.value), unseen);
      },
    );
    rows.push([seed, 100 * single.accuracy, 100 * spread.accuracy]);
  }
  const means = [1, 2].map((column) => mean(rows.map((row) => row[column])));
  printTable(
    ['Seed', 'Single gateway', 'Cluster'],
    [...rows, ['Mean', ...means]].map(([name, ...scores]) => [name, ...scores.map((score) => score.toFixed(2))]),
  );
  checkTarget('points between the cluster and the single gateway', Math.abs(means[0] - means[1]), { atMost: 1 });
}

/** Of all of a process's threads, or of its main one. Linux counts hundredths of a second. */
function cpuSecondsOf(pid, thread = '') {
  const fields = readFileSync(`/proc/${pid}${thread && `/task/${pid}`}/stat`, 'utf8')
    .split(') ')[1]
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

function residentMegabytesOf(pid) {
  return Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmRSS:\s+(\d+)/)[1]) / 1024;
}

/** One simulated second of each device's activity, as int16. */
function framesOf() {
  const segments = simulateSegments(SOURCES.body, { seed: 1, subjects: 5, rounds: 1 });
  return (device, second) => {
    const { samples, label } = segments[device % segments.length];
    const start = 50 * (second % Math.floor(samples.length / 300));
    const axis = (at) =>
      new Uint8Array(Int16Array.from({ length: 50 }, (_, row) => 1000 * samples[6 * (start + row) + at]).buffer);
    const channels = Object.fromEntries(BODY_SIGNAL.channels.map((name, at) => [name, axis(at)]));
    const isLabelled = Math.floor(device / segments.length) % LOAD.labelledOneIn === 0;
    return Buffer.from(
      encode({ seq: second, format: 'int16', scale: 0.001, channels, label: isLabelled ? label : null }, 'msgpack'),
    );
  };
}

/** With a single partition, one worker has that and the other the learner. */
async function measureCosts({ servers, workers, until }) {
  while (workers.some(({ assignments }) => assignments.size !== 1)) await firstValueFrom(timer(100));
  const [partition, learner] = ['har.0', 'har.learner'].map((assignment) =>
    workers.find(({ assignments }) => assignments.has(assignment)),
  );
  const clients = await Promise.all(
    Array.from({ length: LOAD.connections }, (_, at) => mqtt.connectAsync(servers[at % 3].mqtt)),
  );
  for (const client of clients) client.stream.setNoDelay(true);
  const frameOf = framesOf();
  const read = () => ({
    servers: servers.reduce((sum, { pid }) => sum + cpuSecondsOf(pid), 0),
    partition: cpuSecondsOf(partition.pid),
    learner: cpuSecondsOf(learner.pid, 'main'),
    atSeconds: performance.now() / 1000,
  });
  async function spentOn(work) {
    const before = read();
    await work();
    return Object.fromEntries(Object.entries(read()).map(([key, value]) => [key, value - before[key]]));
  }
  async function stream(from, to) {
    for (let at = from; at < to; at++) {
      const sent = Array.from({ length: LOAD.devices }, (_, device) =>
        clients[device % clients.length].publishAsync(`whittle/har/samples/d${device}`, frameOf(device, at), {
          qos: 1,
        }),
      );
      await Promise.all([...sent, firstValueFrom(timer(1000))]);
    }
    return until(({ accepted }) => accepted === to * LOAD.devices);
  }

  const idle = await spentOn(() => firstValueFrom(timer(1000 * IDLE_SECONDS)));
  const idleMegabytes = residentMegabytesOf(partition.pid);
  await stream(0, 5);
  const busy = await spentOn(() => stream(5, 5 + LOAD.seconds));
  await Promise.all(clients.map((client) => client.endAsync(true)));

  const frames = LOAD.devices * LOAD.seconds;
  const examples = (frames * 50) / BODY_SIGNAL.hop / LOAD.labelledOneIn;
  const each = (key, count) =>
    `${((1e6 * (busy[key] - (idle[key] * busy.atSeconds) / idle.atSeconds)) / count).toFixed(0)} µs`;
  const percent = (key) => `${((100 * idle[key]) / idle.atSeconds).toFixed(1)}% of a core`;
  printTable(
    ['What', 'Cost'],
    [
      ['An idle partition, on its worker', percent('partition')],
      ['That and its learner, on the three servers together', percent('servers')],
      ['A frame, on its worker', each('partition', frames)],
      ['A frame, on the three servers together', each('servers', frames)],
      ["An example, on the learner's main thread", each('learner', examples)],
      ["The partition's worker, idle", `${idleMegabytes.toFixed(0)} MB`],
      [`The same with ${LOAD.devices} devices`, `${residentMegabytesOf(partition.pid).toFixed(0)} MB`],
      ['Frames a second that were sent', (frames / busy.atSeconds).toFixed(0)],
    ],
  );
}

export default async function () {
  if (!findProgram('nats-server')) return console.log('Not measured: nats-server is not installed.');
  const only = process.argv.find((word) => word.startsWith('--only='))?.slice('--only='.length);
  const folder = only === 'costs' ? undefined : findData('hapt');
  if (folder) await compareOnHapt(folder);
  if (only === 'hapt') return;
  if (process.platform === 'linux') await withCluster({}, 1, measureCosts);
  else console.log('The costs were not measured: they are read from /proc.');
}
