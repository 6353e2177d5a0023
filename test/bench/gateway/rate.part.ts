// Each device sends its next frame as soon as the last is acknowledged.
import { checkTarget, printTable } from '../report.ts';
import { interleave, ratios } from '../rounds.ts';
import { connectFleet, RELAY, TASK } from './fleet.ts';
import { SIGNAL } from './frames.ts';
import { cellsOf, column, devicesOr, frameOf, ROUNDS, secondsOr, WARM_UP_SECONDS, withGateway } from './setup.ts';

function measureRate(route, devices: number) {
  return withGateway({ signal: SIGNAL }, async (gateway) => {
    const fleet = await connectFleet(gateway.url, devices, route, frameOf);
    await fleet.saturate(WARM_UP_SECONDS);
    const [startMs, before] = [performance.now(), gateway.cpuMs()];
    const { result: frames, ...memory } = await gateway.peakDuring(fleet.saturate(secondsOr(20)));
    const [elapsedMs, after] = [performance.now() - startMs, gateway.cpuMs()];
    const [main, all] = ['main', 'all'].map((threads) => (1000 * (after[threads] - before[threads])) / frames);
    fleet.close();
    return { rate: (1000 * frames) / elapsedMs, main, all, ...memory };
  });
}

export default async function () {
  const [devices] = devicesOr([5000]);
  const { relay, many, few } = await interleave(ROUNDS, {
    relay: () => measureRate(RELAY, devices),
    many: () => measureRate(TASK, devices),
    few: () => measureRate(TASK, devices / 10),
  });
  printTable(
    [
      'Flat out',
      'Devices',
      'Frames a second',
      'µs a frame, main thread',
      'All threads',
      'Resident MB',
      'Without mapped files',
    ],
    [
      [RELAY.name, devices, ...cellsOf(relay)],
      [TASK.name, devices, ...cellsOf(many)],
      [TASK.name, devices / 10, ...cellsOf(few)],
    ],
  );
  const against = (others, key) => ratios(column(many, key), column(others, key));
  checkTarget('share of the relay’s rate', against(relay, 'rate'), { atLeast: 0.4 });
  checkTarget('times the relay’s memory without mapped files', against(relay, 'own'), { atMost: 1.25 });
  checkTarget('cost of a frame at ten times the devices', against(few, 'all'), { atMost: 1.5 });
}
