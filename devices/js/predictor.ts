import type { Model } from '../../src/model/model.ts';
import type { Smoother } from '../../src/model/smoothing.ts';
import { holdRow, SILENT_SAMPLES_MAX } from '../../src/signal/hold.ts';
import { holdsOnly, type SignalSpec } from '../../src/signal/spec.ts';
import {
  breakRun,
  type Cutter,
  createCutter,
  pushReading,
  pushSample,
  stepMaxMs,
  type Window,
} from '../../src/signal/windows.ts';
import type { Follower } from './follower.ts';
import type { Sensor } from './settings.ts';
import type { TimedPrediction } from './types.ts';

interface Running {
  model: Model;
  signal: SignalSpec;
  /** The model's signal, with all of the device's channels. */
  spec: SignalSpec;
  cutter: Cutter;
}

/**
 * Runs one model after another on one stream of samples. It cuts windows from all of the device's channels, whichever
 * the model reads, so the next model finds its own channels in the partial window and no window is lost.
 */
export class Predictor {
  readonly #sensor: Sensor;
  readonly #smoother: Smoother;
  readonly #follower: Follower;
  /** Each channel's last value that was not missing. */
  readonly #latest: Float32Array;
  #lastMs = Number.NaN;
  /** When the next sample is due, under a model whose channels all hold. */
  #dueMs = Number.NaN;
  #running: Running | undefined;

  constructor(sensor: Sensor, smoother: Smoother, follower: Follower) {
    this.#follower = follower;
    this.#smoother = smoother;
    this.#sensor = sensor;
    this.#latest = new Float32Array(sensor.channels.length).fill(Number.NaN);
  }

  swap(model: Model, signal: SignalSpec): void {
    const before = this.#running;
    const known = [...signal.channels, ...(before?.spec.channels ?? [])];
    const channels = this.#sensor.channels.map((name) => known.find((channel) => channel.name === name) ?? { name });
    const spec = { ...signal, channels };
    const cutter = createCutter(spec);
    for (const slow of cutter.slow) slow.value = this.#latest[slow.channel];
    if (cutter.held && before?.cutter.held) cutter.held = before.cutter.held;
    if (before?.spec.rate === spec.rate && before.spec.window === spec.window) carryOver(before.cutter, cutter, spec);
    this.#smoother.reset();
    this.#running = { model, signal, spec, cutter };
  }

  /** Gives a prediction for each window that the sample completes. */
  push(row: Float32Array, timeMs: number): TimedPrediction[] {
    for (let channel = 0; channel < row.length; channel++) {
      if (!Number.isNaN(row[channel])) this.#latest[channel] = row[channel];
    }
    const running = this.#running;
    return running && holdsOnly(running.signal)
      ? this.#takeReadings(running, row, timeMs)
      : this.#take(row, timeMs, this.#sensor.rate);
  }

  /**
   * Where all of a model's channels hold, a push is a reading and no sample. As on the gateway, the samples lie on a grid
   * at the model's rate, and each is the latest reading: a value between two readings is one that the model never saw.
   */
  #takeReadings(running: Running, row: Float32Array, timeMs: number): TimedPrediction[] {
    const { spec, cutter } = running;
    const predictions = this.#sampleUntil(running, timeMs - 1);
    holdRow(spec, cutter.held ?? [], timeMs, row);
    for (const { channel } of cutter.slow) pushReading(cutter, channel, timeMs, row[channel]);
    // The grid starts anew after a gap, and when the clock was set back.
    if (!(this.#dueMs > timeMs - 1 && this.#lastMs <= timeMs)) this.#dueMs = timeMs;
    return [...predictions, ...this.#sampleUntil(running, timeMs)];
  }

  #sampleUntil({ spec, signal }: Running, untilMs: number): TimedPrediction[] {
    const [firstMs, periodMs] = [this.#dueMs, 1000 / spec.rate];
    const heldMs = 1000 * Math.max(...signal.channels.map(({ hold }) => hold?.seconds ?? 0));
    const length = Math.min(SILENT_SAMPLES_MAX, Math.floor(Math.min(untilMs - firstMs, heldMs) / periodMs) + 1);
    if (!(length > 0)) return [];
    this.#dueMs = firstMs + length * periodMs;
    const nothing = new Float32Array(this.#latest.length).fill(Number.NaN);
    return Array.from({ length }, (_, at) => this.#take(nothing, firstMs + at * periodMs, spec.rate)).flat();
  }

  #take(row: Float32Array, timeMs: number, inputRate: number): TimedPrediction[] {
    const predictions: TimedPrediction[] = [];
    if (!this.#running) return predictions;
    const { model, signal, spec, cutter } = this.#running;
    const stepMs = timeMs - this.#lastMs;
    if (!(stepMs > 0 && stepMs <= stepMaxMs(spec, inputRate))) {
      breakRun(cutter);
      this.#smoother.reset();
      this.#follower.interrupt();
    }
    this.#lastMs = timeMs;
    pushSample(spec, cutter, { timeMs, row, inputRate }, (window) => {
      const prediction = this.#follower.predict(model, { ...window, channels: this.#select(window, signal) });
      predictions.push(this.#smoother.push({ t: window.firstMs, ...prediction }));
    });
    return predictions;
  }

  /** The model's channels, in its order and its units. */
  #select({ channels }: Window, signal: SignalSpec): Float32Array[] {
    return signal.channels.map(({ name, scale }) => {
      const samples = channels[this.#sensor.channels.indexOf(name)];
      return scale === undefined ? samples : samples.map((count) => count * scale);
    });
  }
}

/** Only a model says that a channel is slow. One that was not known to be has holes, which take its last reading. */
function carryOver(from: Cutter, to: Cutter, { window }: SignalSpec): void {
  to.resampler = from.resampler;
  to.samples = from.samples;
  to.filled = from.filled;
  to.slow = to.slow.map((slow) => {
    const kept = from.slow.find(({ channel }) => channel === slow.channel);
    if (!kept) to.samples.fill(slow.value, slow.channel * window, (slow.channel + 1) * window);
    return kept ?? slow;
  });
}
