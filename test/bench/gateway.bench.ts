// How many simulated devices one gateway serves, how promptly, and in how much memory. See docs/performance.md.
// --only=rate|growth|latency|memory runs one part, --seconds=N and --devices=N set its size, --json sends JSON in
// place of MessagePack, and --profile=FOLDER leaves the gateway's CPU profiles there.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { connectFleet, RELAY, TASK } from './gateway/fleet.ts';
import { framesIn, SIGNAL } from './gateway/frames.ts';
import { serve } from './gateway/served.ts';
import { checkTarget, printTable } from './report.ts';

/** While V8 compiles the hot code, a frame costs several times as much. */
const WARM_UP_SECONDS = 5;
const text = { type: 'string' };
const { values: flags } = parseArgs({
  options: { only: text, devices: text, seconds: text, profile: text },
  strict: false,
});
const DEVICES = Number(flags.devices ?? 5000);
const frameOf = framesIn(flags.json ? 'json' : 'msgpack');
const isWanted = (part) => (flags.only ?? part) === part;
const secondsOr = (usual) => Number(flags.seconds ?? usual);

async function withGateway(settings, measure) {
  const profiling = flags.profile ? ['--cpu-prof', `--cpu-prof-dir=${resolve(flags.profile)}`] : [];
  const gateway = await serve({ tasks: { t: { signal: SIGNAL, ...settings } } }, profiling);
  try {
    return await measure(gateway);
  } finally {
    await gateway.close();
  }
}

function measureRate(route, devices, seconds) {
  return withGateway({}, async (gateway) => {
    const fleet = await connectFleet(gateway.url, devices, route, frameOf);
    await fleet.saturate(WARM_UP_SECONDS);
    const [startMs, before] = [performance.now(), gateway.cpuMs()];
    const frames = await fleet.saturate(seconds);
    const [elapsedMs, after] = [performance.now() - startMs, gateway.cpuMs()];
    const [main, all] = ['main', 'all'].map((threads) => (1000 * (after[threads] - before[threads])) / frames);
    const { resident, own } = gateway.memory();
    fleet.close();
    const figures = { devices, rate: (1000 * frames) / elapsedMs, main, all, resident, own };
    return { ...figures, row: [route.name, ...Object.values(figures).map(Math.round)] };
  });
}

/** With no interval between releases, the compactor works whenever there are a tenth more examples. */
function measurePaced(route, devices, seconds) {
  return withGateway({ releases: { intervalSeconds: 0 } }, async (gateway) => {
    await sleep(1000);
    const idle = gateway.memory();
    const fleet = await connectFleet(gateway.url, devices, route, frameOf);
    const samples = [];
    const sampling = setInterval(() => samples.push(gateway.memory()), 200);
    const [startMs, before] = [performance.now(), spentMs(gateway)];
    const latenciesMs = await fleet.pace(seconds, WARM_UP_SECONDS).finally(() => clearInterval(sampling));
    const percents = spentMs(gateway).map((ms, at) => (100 * (ms - before[at])) / (performance.now() - startMs));
    fleet.close();
    const [median, p99, worst] = [0.5, 0.99, 1].map((share) => latenciesMs[Math.ceil(share * latenciesMs.length) - 1]);
    const [resident, own] = ['resident', 'own'].map((kind) => Math.max(...samples.map((sample) => sample[kind])));
    const figures = [devices, median, p99, worst, ...percents, resident, own];
    return { p99, resident, own, idle, row: [route.name, ...figures.map(Math.round)] };
  });
}

/** By the main thread at work and waiting for a core, by the compactor, and by the hypervisor. */
function spentMs(gateway) {
  const [cpu, waited] = [gateway.cpuMs(), gateway.waitedMs()];
  return [cpu.main, waited.main, cpu.worker, waited.stolen];
}

export default async function () {
  if (!existsSync('/proc/self/status')) return console.log('Not measured: this benchmark reads Linux’s /proc.');
  const relay = isWanted('rate') && (await measureRate(RELAY, DEVICES, secondsOr(5)));
  const few = isWanted('growth') && (await measureRate(TASK, DEVICES / 10, secondsOr(10)));
  const many = (relay || few) && (await measureRate(TASK, DEVICES, secondsOr(20)));
  const load = Math.max(DEVICES, relay ? relay.rate / 4 : 0);
  const latency = (route, devices) => isWanted('latency') && measurePaced(route, Math.round(devices), secondsOr(45));
  const relayed = await latency(RELAY, load / 2);
  const light = await latency(TASK, load / 5);
  const half = await latency(TASK, load / 2);
  const full = isWanted('memory') && (await measurePaced(TASK, DEVICES, secondsOr(40)));

  const rowsOf = (...runs) => runs.filter(Boolean).map(({ row }) => row);
  const memory = ['Resident MB', 'Without mapped files'];
  printTable(
    ['Flat out', 'Connections', 'Frames a second', 'µs a frame, main thread', 'All threads', ...memory],
    rowsOf(relay, few, many),
  );
  const shares = ['Main thread, %', 'Waiting for a core', 'Compacting', 'Taken by the host'];
  printTable(
    ['A frame a second', 'Devices', 'Median ms', '99th percentile', 'Worst', ...shares, ...memory],
    rowsOf(relayed, light, half, full),
  );
  if (many) checkTarget('frames a second', many.rate, { atLeast: DEVICES });
  if (relay) checkTarget('share of the relay’s rate', many.rate / relay.rate, { atLeast: 0.25 });
  if (few) checkTarget('cost of a frame at ten times the devices', many.all / few.all, { atMost: 1.5 });
  if (half) checkTarget('ms from frame to prediction at half the load, 99th percentile', half.p99, { atMost: 50 });
  if (full) checkTarget('resident MB, idle', full.idle.resident, { atMost: 150 });
  if (full) checkTarget(`resident MB with ${DEVICES} devices`, full.resident, { atMost: 400 });
  if (full) checkTarget('the same without mapped files', full.own, { atMost: 400 });
}
