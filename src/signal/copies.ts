// Varied copies of labelled windows: as another wearer, another mounting or another cut might have given them.
import { randomNormal } from 'd3-random';
import { findSensors } from './sensors.ts';
import type { SignalSpec } from './spec.ts';
import { clip, type Window } from './windows.ts';

export interface LabelledWindow extends Window {
  device: string;
  label: string;
}

/** A window, and the one a hop before it, if there is one of the same device and class. */
interface Source<W> {
  window: W;
  previous: W | undefined;
}

/** The root mean square of a turn, in radians: 12°. Larger turns would blur classes that differ in their angle. */
const TURN = (12 * Math.PI) / 180;
/** The deviation of the logarithm of the gain. */
const GAIN = 0.2;
const COPIES_EACH = 2;
/** A class with few windows gets more copies of each, up to this many examples. */
const SCARCE = { examples: 256, copiesEachMax: 40 };
/** Of the windows that wait for that: 64 MB. */
const SAMPLES_HELD_MAX = 2 ** 24;

const sensors = new WeakMap<SignalSpec, number[][]>();

/** Only the three-axis sensors of a window are varied, so a signal without one has no use for copies. */
export function canVary(spec: SignalSpec): boolean {
  return sensorsOf(spec).length > 0;
}

function sensorsOf(spec: SignalSpec): number[][] {
  if (!sensors.has(spec)) sensors.set(spec, findSensors(spec).magnitudes);
  return sensors.get(spec) as number[][];
}

/** Takes each device's windows in order. A copy has all the fields of its window, but for its samples and its times. */
export class Copier<W extends LabelledWindow> {
  readonly #spec: SignalSpec;
  readonly #varier: Varier;
  /** For each class, its windows while they are few, and then null. */
  readonly #scarce = new Map<string, Source<W>[] | null>();
  #heldSamples = 0;
  #latest: W | undefined;

  constructor(spec: SignalSpec, uniform: () => number) {
    this.#spec = spec;
    this.#varier = new Varier(spec, uniform);
  }

  copiesOf(window: W): W[] {
    const source = {
      window,
      previous: this.#latest && this.#precedes(this.#latest, window) ? this.#latest : undefined,
    };
    this.#latest = window;
    this.#hold(source);
    return this.#vary(source, COPIES_EACH);
  }

  /** More copies of each window of the classes that have had few. Call it after the last window. */
  *topUp(): Generator<W[]> {
    for (const sources of this.#scarce.values()) {
      for (const source of sources ?? []) {
        yield this.#vary(source, copiesEach(sources?.length ?? 1) - COPIES_EACH);
      }
    }
  }

  #precedes(earlier: W, { device, label, firstMs }: W): boolean {
    const { hop, rate } = this.#spec;
    const gap = ((firstMs - earlier.firstMs) * rate) / 1000;
    return earlier.device === device && earlier.label === label && Math.abs(gap - hop) < 0.5;
  }

  #hold(source: Source<W>): void {
    const { label } = source.window;
    const held = this.#scarce.has(label) ? this.#scarce.get(label) : [];
    if (!held) return;
    const size = this.#spec.window * this.#spec.channels.length;
    const isScarce =
      (held.length + 1) * (2 + COPIES_EACH) <= SCARCE.examples && this.#heldSamples + size <= SAMPLES_HELD_MAX;
    this.#heldSamples += isScarce ? size : -size * held.length;
    this.#scarce.set(label, isScarce ? [...held, source] : null);
  }

  #vary({ window, previous }: Source<W>, count: number): W[] {
    return Array.from({ length: count }, () => {
      const { channels, earlierMs } = this.#varier.vary(window.channels, previous?.channels);
      return { ...window, channels, firstMs: window.firstMs - earlierMs, lastMs: window.lastMs - earlierMs };
    });
  }
}

/** How many copies each window gets in a class that has so many windows. */
export function copiesEach(windows: number): number {
  return Math.max(COPIES_EACH, Math.min(SCARCE.copiesEachMax, Math.floor(SCARCE.examples / windows) - 1));
}

/** Makes one copy at a time. */
export class Varier {
  readonly #spec: SignalSpec;
  readonly #sensors: number[][];
  readonly #uniform: () => number;
  readonly #normal: () => number;

  constructor(spec: SignalSpec, uniform: () => number) {
    this.#spec = spec;
    this.#sensors = sensorsOf(spec);
    this.#uniform = uniform;
    this.#normal = randomNormal.source(uniform)();
  }

  /** With `before`, whose channels begin a hop before the window's, the copy is cut up to a hop earlier. */
  vary(window: Float32Array[], before?: Float32Array[]): { channels: Float32Array[]; earlierMs: number } {
    const { hop, rate } = this.#spec;
    const earlier = before ? Math.floor(this.#uniform() * hop) : 0;
    const whole = new Float32Array(window.length * this.#spec.window);
    const channels = window.map((samples, channel) => {
      const cut = whole.subarray(channel * samples.length, (channel + 1) * samples.length);
      if (before) cut.set(before[channel].subarray(hop - earlier, hop));
      cut.set(samples.subarray(0, samples.length - earlier), earlier);
      return cut;
    });
    const [turn, gain] = [this.#turn(), Math.exp(GAIN * this.#normal())];
    for (const axes of this.#sensors)
      turnAndScale(
        axes.map((axis) => channels[axis]),
        turn,
        gain,
      );
    return { channels, earlierMs: (1000 * earlier) / rate };
  }

  /** The matrix of a random rotation, row after row, from a quaternion. Four normal parts give every rotation the same chance. */
  #turn(): number[] {
    const isAny = this.#spec.orientation === 'any';
    const [x, y, z] = [0, 1, 2].map(() => this.#normal() * (isAny ? 1 : TURN / 2 / Math.sqrt(3)));
    const w = isAny ? this.#normal() : 1;
    const k = 2 / (w * w + x * x + y * y + z * z);
    return [
      ...[1 - k * (y * y + z * z), k * (x * y - z * w), k * (x * z + y * w)],
      ...[k * (x * y + z * w), 1 - k * (x * x + z * z), k * (y * z - x * w)],
      ...[k * (x * z - y * w), k * (y * z + x * w), 1 - k * (x * x + y * y)],
    ];
  }
}

/** In place. The gain scales the motion about its mean, and leaves gravity as strong as it was. */
function turnAndScale(axes: Float32Array[], turn: number[], gain: number): void {
  const [xs, ys, zs] = axes;
  const [meanX, meanY, meanZ] = axes.map(meanOf);
  for (let at = 0; at < xs.length; at++) {
    const x = meanX + gain * (xs[at] - meanX);
    const y = meanY + gain * (ys[at] - meanY);
    const z = meanZ + gain * (zs[at] - meanZ);
    xs[at] = clip(turn[0] * x + turn[1] * y + turn[2] * z);
    ys[at] = clip(turn[3] * x + turn[4] * y + turn[5] * z);
    zs[at] = clip(turn[6] * x + turn[7] * y + turn[8] * z);
  }
}

function meanOf(samples: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < samples.length; at++) sum += samples[at];
  return sum / samples.length;
}
