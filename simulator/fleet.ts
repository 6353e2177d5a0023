import { EventEmitter } from 'eventemitter3';
import { connectDevice, type Device, type DeviceOptions } from '../devices/js/index.ts';
import { FAULTS, type Fault, FaultInjector } from './faults/dice.ts';
import { FaultyDevice } from './faults/faulty-device.ts';
import { createPace, type Pace } from './pace.ts';
import { GAP_MS, rowsOf, type Segment } from './recording.ts';

export type FleetOptions = Pick<
  DeviceOptions,
  'url' | 'mqtt' | 'task' | 'profile' | 'prefix' | 'encoding' | 'frameMs'
> & {
  /** What goes wrong on its devices. With `reboots`, every second one downloads releases in chunks. */
  faults?: { kinds: readonly Fault[]; seed: number };
};

export interface PlayOptions {
  /** Seconds of recording in each second. By default as many as the gateway takes. */
  speed?: number;
  /** What leaves the device. It predicts in every case. Default: `labelled`. */
  sends?: 'labelled' | 'unlabelled' | 'nothing';
}

/** A window that a device has classified as `label`, while its subject did `truth`. */
export interface Outcome {
  subject: string;
  truth: string;
  label: string;
  release: number;
}

export interface FleetEvents {
  /** A subject's first segment has come up, and their device has begun to connect. */
  device: [subject: string, device: Device];
  prediction: [outcome: Outcome];
}

interface Member {
  device: Device;
  /** The time of the next segment, on the device's clock. */
  clockMs: number;
  truth: string;
  /** Why the gateway turned down one of its messages. */
  refusal?: string;
}

/** Every clock starts here, so that a run repeats. */
const EPOCH_MS = Date.UTC(2026, 0, 1);
/** A device looks up from pushing at least this often, so that acknowledgements and other devices get their turn. */
const BURST_SAMPLES_MAX = 500;

/** Real devices on real MQTT connections, one for each subject. */
export class Fleet extends EventEmitter<FleetEvents> {
  readonly #options: FleetOptions;
  readonly #members = new Map<string, Member>();
  readonly #injector: FaultInjector[] = [];
  #closed = false;

  constructor(options: FleetOptions) {
    super();
    this.#options = options;
  }

  get devices(): Map<string, Device> {
    return new Map([...this.#members].map(([subject, { device }]) => [subject, device]));
  }

  /** How often each fault has struck. */
  get faultCounts(): [Fault, number][] {
    return FAULTS.map((fault) => [fault, this.#injector.reduce((sum, { counts }) => sum + counts[fault], 0)]);
  }

  /**
   * Plays segments one after the other, each on its subject's device, so that the gateway gets them in this order.
   * Resolves when the last is acknowledged, or the fleet is closed. Rejects once the gateway is heard to refuse samples,
   * since its task is then not what the fleet measures. Calls for different subjects may run at once.
   */
  async play(segments: Iterable<Segment>, { speed, sends = 'labelled' }: PlayOptions = {}): Promise<void> {
    const pace = createPace(speed);
    for (const segment of segments) {
      if (this.#closed) return;
      const member = this.#members.get(segment.subject) ?? this.#enrol(segment);
      member.truth = segment.label;
      member.device.streaming = sends !== 'nothing';
      member.device.label(sends === 'labelled' ? segment.label : null);
      await this.#push(member, segment, pace);
      await member.device.flush();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#members.values()].map(({ device }) => device.close()));
  }

  async #push(member: Member, segment: Segment, pace: Pace): Promise<void> {
    const { device, clockMs } = member;
    const periodMs = 1000 / segment.sensor.rate;
    const burstSamples = Math.min(Math.ceil(pace.tickMs / periodMs), BURST_SAMPLES_MAX);
    let pushed = 0;
    for (const row of rowsOf(segment)) {
      if (this.#closed) return;
      if (member.refusal) throw new Error(`the gateway refused ${segment.subject}'s samples: ${member.refusal}`);
      device.push(row, clockMs + pushed * periodMs);
      if (++pushed % burstSamples === 0) await Promise.all([device.ready(), pace.wait(burstSamples * periodMs)]);
    }
    await pace.wait((pushed % burstSamples) * periodMs);
    member.clockMs += pushed * periodMs + GAP_MS;
  }

  #enrol({ subject, sensor: { channels, rate }, label }: Segment): Member {
    const device = this.#connect({ channels, rate, device: subject });
    const member: Member = { device, clockMs: EPOCH_MS, truth: label };
    device.on('prediction', ({ label }) => {
      this.emit('prediction', { subject, truth: member.truth, label, release: device.model?.release.number ?? 0 });
    });
    device.on('gatewayError', ({ error, code }) => {
      if (code === undefined) member.refusal ??= error;
    });
    this.#members.set(subject, member);
    this.emit('device', subject, device);
    return member;
  }

  #connect(own: Pick<DeviceOptions, 'channels' | 'rate' | 'device'>): Device {
    const { faults, ...shared } = this.#options;
    if (!faults) return connectDevice({ ...shared, ...own });
    const index = this.#injector.length;
    this.#injector.push(new FaultInjector(faults.kinds, faults.seed, index));
    const smallPackets = faults.kinds.includes('reboots') && index % 2 === 0;
    return new FaultyDevice({ ...shared, ...own }, { injector: this.#injector[index], smallPackets });
  }
}

/** Sends segments in their given order, and disconnects. */
export async function sendSegments(segments: Iterable<Segment>, options: FleetOptions & PlayOptions): Promise<void> {
  const { speed, sends, ...fleetOptions } = options;
  const fleet = new Fleet(fleetOptions);
  try {
    await fleet.play(segments, { speed, sends });
  } finally {
    await fleet.close();
  }
}
