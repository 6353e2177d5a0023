// A small gateway that has been taught: twenty devices stream and nobody labels. Then they fall silent.
import { setTimeout as sleep } from 'node:timers/promises';
import { checkTarget, printTable } from '../report.ts';
import { interleave } from '../rounds.ts';
import { connectFleet, TASK } from './fleet.ts';
import { SIGNAL } from './frames.ts';
import { cellsOf, column, frameOf, ROUNDS, secondsOr, withGateway } from './setup.ts';

const DEVICES = 20;
const TEACHING_FRAMES = 60;
/** Longer than the last compaction, the compactor’s wait for another, the collection that follows, and a checkpoint. */
const SETTLING_SECONDS = { streaming: 75, silent: 35 };

async function measureCosts(gateway, work: Promise<unknown>) {
  const [startMs, cpuMs, bytes] = [performance.now(), gateway.cpuMs().all, gateway.writtenBytes()];
  const dirtied = gateway.dirtiedBytes();
  const { resident, own } = await gateway.peakDuring(work);
  const elapsedMs = performance.now() - startMs;
  const writtenBytes = gateway.dirtiedBytes() === dirtied ? 0 : gateway.writtenBytes() - bytes;
  return {
    core: (100 * (gateway.cpuMs().all - cpuMs)) / elapsedMs,
    resident,
    own,
    written: (writtenBytes / 2 ** 20) * (3_600_000 / elapsedMs),
  };
}

export default function () {
  return withGateway({ signal: SIGNAL }, async (gateway) => {
    // Frames are labelled where the device's number ends in 0.
    const fleet = await connectFleet(gateway.url, DEVICES, TASK, (topic, device, nth) =>
      frameOf(topic, 10 * device + Number(nth >= TEACHING_FRAMES), nth),
    );
    await fleet.burst(TEACHING_FRAMES);
    await fleet.pace(SETTLING_SECONDS.streaming, 0);
    const { streaming } = await interleave(ROUNDS, {
      streaming: () => measureCosts(gateway, fleet.pace(secondsOr(30), 0)),
    });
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
