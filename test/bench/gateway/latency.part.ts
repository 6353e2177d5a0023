// Each device sends a frame a second. Latency counts from when a frame was due until its prediction arrives.
import { checkTarget, printTable } from '../report.ts';
import { interleave, ratios } from '../rounds.ts';
import { connectFleet, RELAY, TASK } from './fleet.ts';
import { SIGNAL } from './frames.ts';
import { cellsOf, column, devicesOr, frameOf, ROUNDS, secondsOr, WARM_UP_SECONDS, withGateway } from './setup.ts';

const TIMES_THE_RELAY_MAX = { 1000: 3, 2500: 5 };

/** With no interval between releases, the compactor works whenever there are a tenth more examples. */
function measureLatency(route, devices: number) {
  return withGateway({ signal: SIGNAL, releases: { intervalSeconds: 0 } }, async (gateway) => {
    const fleet = await connectFleet(gateway.url, devices, route, frameOf);
    const [startMs, before] = [performance.now(), spentMs(gateway)];
    const { result: latenciesMs, ...memory } = await gateway.peakDuring(fleet.pace(secondsOr(45), WARM_UP_SECONDS));
    const [main, waiting, compacting] = spentMs(gateway).map(
      (ms, at) => (100 * (ms - before[at])) / (performance.now() - startMs),
    );
    fleet.close();
    const [median, p99, worst] = [0.5, 0.99, 1].map((share) => latenciesMs[Math.ceil(share * latenciesMs.length) - 1]);
    return { median, p99, worst, main, waiting, compacting, ...memory };
  });
}

function spentMs(gateway) {
  const { main, worker } = gateway.cpuMs();
  return [main, gateway.waitedMs(), worker];
}

export default async function () {
  for (const devices of devicesOr([1000, 2500])) {
    const { relay, task } = await interleave(ROUNDS, {
      relay: () => measureLatency(RELAY, devices),
      task: () => measureLatency(TASK, devices),
    });
    const shares = ['Main thread, %', 'Waiting for a core', 'Compacting'];
    printTable(
      [`${devices} devices`, 'Median ms', '99th percentile', 'Worst', ...shares, 'Resident MB', 'Without mapped files'],
      [
        [RELAY.name, ...cellsOf(relay)],
        [TASK.name, ...cellsOf(task)],
      ],
    );
    checkTarget(
      `times the relay’s 99th percentile, ${devices} devices`,
      ratios(column(task, 'p99'), column(relay, 'p99')),
      {
        atMost: TIMES_THE_RELAY_MAX[devices] ?? 5,
      },
    );
    console.log();
  }
}
