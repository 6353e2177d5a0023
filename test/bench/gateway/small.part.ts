// A small gateway that has been taught: twenty devices stream and nobody labels. Then they fall silent.
import { setTimeout as sleep } from 'node:timers/promises';
import { checkTarget, printTable } from '../report.ts';
import { interleave } from '../rounds.ts';
import { connectFleet, TASK } from './fleet.ts';
import { SIGNAL } from './frames.ts';
import { cellsOf, column, frameOf, ROUNDS, secondsOr, withGateway } from './setup.ts';

const DEVICES = 20;
/** One device in ten labels, each with its own class. */
const TEACHERS = [0, 10, 20, 30, 40, 50];
const TEACHING_FRAMES = 120;
/** Longer than the last compaction, the compactor's wait for another, and a checkpoint. */
const SETTLING_SECONDS = { streaming: 45, silent: 15 };

async function measureCosts(gateway, work: Promise<unknown>) {
  const [startMs, cpuMs, bytes] = [performance.now(), gateway.cpuMs().all, gateway.writtenBytes()];
  const { resident, own } = await gateway.peakDuring(work);
  const elapsedMs = performance.now() - startMs;
  return {
    core: (100 * (gateway.cpuMs().all - cpuMs)) / elapsedMs,
    resident,
    own,
    written: ((gateway.writtenBytes() - bytes) / 2 ** 20) * (3_600_000 / elapsedMs),
  };
}

export default function () {
  return withGateway({ signal: SIGNAL }, async (gateway) => {
    const teachers = await connectFleet(gateway.url, TEACHERS.length, TASK, (_topic, at, nth) =>
      frameOf(`${TASK.topic}/${at}`, TEACHERS[at], nth),
    );
    await teachers.burst(TEACHING_FRAMES);
    teachers.close();
    const fleet = await connectFleet(gateway.url, DEVICES, TASK, (topic, device, nth) =>
      frameOf(topic, 10 * device + 1, TEACHING_FRAMES + nth),
    );
    await fleet.pace(SETTLING_SECONDS.streaming, 0);
    const { streaming } = await interleave(ROUNDS, { streaming: () => measureCosts(gateway, fleet.pace(secondsOr(20), 0)) });
    await sleep(1000 * SETTLING_SECONDS.silent);
    const silent = [await measureCosts(gateway, sleep(1000 * secondsOr(20)))];
    fleet.close();
    printTable(
      [`${DEVICES} devices`, '% of a core', 'Resident MB', 'Without mapped files', 'MB written an hour'],
      [
        ['Streaming', ...cellsOf(streaming)],
        ['Silent', ...cellsOf(silent)],
      ],
    );
    checkTarget('% of a core', column(streaming, 'core'), { atMost: 3 });
    checkTarget('resident MB', column(streaming, 'resident'), { atMost: 150 });
    checkTarget('MB written an hour with no traffic', silent[0].written, { atMost: 0 });
  });
}
