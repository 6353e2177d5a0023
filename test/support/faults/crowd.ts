// The devices of a fault run, and their own ledger of what was acknowledged and of which models they ran.
import { setTimeout as sleep } from 'node:timers/promises';
import { FAULTS, FaultInjector } from '../../../simulator/faults/dice.ts';
import { FaultyDevice } from '../../../simulator/faults/faulty-device.ts';
import { createRandom } from '../../../simulator/random.ts';
import { decode } from '../../../src/protocol/encoding.ts';

/** Small enough for a compaction to end within a gateway's short life. */
const SMALL = {
  releases: { intervalSeconds: 1 },
  learner: { examplesPerClass: 32, replay: 2 },
  profiles: { default: { features: 2 } },
};
const SIGNAL = { rate: 50, window: 32, hop: 16, channels: ['x'] };
export const TASKS = { vectors: { vector: { size: 4 }, ...SMALL }, frames: { signal: SIGNAL, ...SMALL } };

const DEVICES = ['vectors', 'vectors', 'vectors', 'vectors', 'frames', 'frames'];
const MESSAGE_MS = 100;
const BURST_MESSAGES = 24;
const PATIENCE_MS = 200_000;
const FRAME_SAMPLES = 25;
const MESSAGES_PER_BOUT = 8;
/** A class is added this often, up to a limit, and each needs a release. */
const BOUTS_PER_NEW_CLASS = 100;
const CLASSES_MAX = 6;

/** Names a message among all of a run. */
export function nameOf(device: string, payload: Uint8Array): string {
  const { boot, seq } = decode(payload);
  return `${device} boot ${boot} seq ${seq}`;
}

export class Crowd {
  readonly acknowledged = new Set<string>();
  /** Each model that a device began to run, in order. */
  readonly ran: { device: string; task: string; number: number; bytes: Uint8Array }[] = [];
  readonly members: {
    task: string;
    name: string;
    injector: FaultInjector;
    device: FaultyDevice;
    script: Iterator<void>;
  }[];
  readonly #sending: Promise<unknown>;
  #isCalm = false;

  constructor(url: string, seed: number) {
    this.members = DEVICES.map((task, index) => {
      const name = `${task}-${index}`;
      const injector = new FaultInjector(FAULTS, seed, index);
      const shape = task === 'vectors' ? { vector: { size: 4 } } : { channels: SIGNAL.channels, rate: SIGNAL.rate };
      const device = new FaultyDevice(
        { url, task, device: name, mqtt: { protocolVersion: index % 4 < 2 ? 4 : 5 }, ...shape },
        {
          injector,
          smallPackets: index % 2 === 0,
          onAcknowledged: (_, payload) => this.acknowledged.add(nameOf(name, payload)),
        },
      );
      device.on('release', ({ release, bytes }) =>
        this.ran.push({ device: name, task, number: release.number, bytes }),
      );
      return { task, name, injector, device, script: scriptOf(task, device, createRandom(seed, index)) };
    });
    this.#sending = Promise.all(this.members.map((member) => this.#send(member)));
  }

  untilAllRunAModel(): Promise<void> {
    return until(() => this.members.every(({ device }) => device.model));
  }

  /** Puts many messages on their way at once, for a kill to strike among them, and resolves when the first are in. */
  async burst(): Promise<void> {
    await until(() => this.members.every(({ device }) => device.online));
    const { size } = this.acknowledged;
    for (const { script } of this.members) for (let count = 0; count < BURST_MESSAGES; count++) script.next();
    await until(() => this.acknowledged.size > size);
  }

  /** Ends the faults and the samples, and resolves once all that was sent is acknowledged. */
  async calmDown(): Promise<void> {
    this.#isCalm = true;
    for (const { injector } of this.members) injector.faults.clear();
    await this.#sending;
    await Promise.all(this.members.map(({ device }) => device.flush()));
  }

  async close(): Promise<void> {
    this.#isCalm = true;
    await Promise.all(this.members.map(({ device }) => device.close()));
  }

  async #send({ device, script }): Promise<void> {
    while (!this.#isCalm) {
      script.next();
      await Promise.all([device.ready(), sleep(MESSAGE_MS)]);
    }
  }
}

async function until(isTrue: () => boolean): Promise<void> {
  const deadlineMs = performance.now() + PATIENCE_MS;
  for (; !isTrue(); await sleep(2)) if (performance.now() > deadlineMs) throw new Error(`waited in vain for ${isTrue}`);
}

/** Each step pushes one message's worth of simulated, labelled data. */
function* scriptOf(task: string, device: FaultyDevice, { uniform, normal }): Generator<void> {
  let sample = 0;
  for (let bout = 0; ; bout++) {
    const kind = Math.floor(uniform() * Math.min(CLASSES_MAX, 2 + Math.floor(bout / BOUTS_PER_NEW_CLASS)));
    const centre = [3 * Math.cos(2 * kind), 3 * Math.sin(2 * kind), 0, 0];
    device.label(`class-${kind}`);
    for (let message = 0; message < MESSAGES_PER_BOUT; message++) {
      const rows =
        task === 'vectors'
          ? [centre.map((value) => value + 0.4 * normal())]
          : Array.from({ length: FRAME_SAMPLES }, (_, at) => [kind + Math.sin(sample + at) + 0.2 * normal()]);
      for (const row of rows) device.push(row, 1e12 + (1000 / SIGNAL.rate) * sample++);
      yield;
    }
  }
}
