// The two kinds of device: one pushes raw samples, the other ready-made vectors.

import type { Model } from '../../src/model/model.ts';
import { createSmoother } from '../../src/model/smoothing.ts';
import type { Payloads } from '../../src/protocol/topics.ts';
import type { Follower } from './follower.ts';
import { createFramer, toNumber, toNumbers } from './frames.ts';
import { Predictor } from './predictor.ts';
import { Reserve } from './reserve.ts';
import type { Sensor, Settings } from './settings.ts';
import type { Span, TimedPrediction } from './types.ts';

/** What becomes of a pushed row. One that is reserved may still be sent. */
export type Disposition = 'send' | 'reserve' | 'drop';

/** Turns pushed values into messages and predictions. */
export interface Input {
  push(row: Float32Array, timeMs: number | undefined, fateAt: (timeMs: number) => Disposition): TimedPrediction[];
  /** Sends what is still in reserve of the window that was just predicted, or of a span. */
  sendWindow(prediction: TimedPrediction): void;
  sendSpan(span: Span): void;
  /** Sends the partial frame. */
  flush(): void;
  swap(model: Model): void;
}

type Send = (message: Payloads['samples']) => void;
type SendRow = (row: Float32Array, timeMs: number) => void;

/** A clock that goes back further than this has been set. Less is a late or a repeated sample. */
const CLOCK_STEP_BACK_MS_MAX = 1000;
/** The reserve holds a window and this much more, or this many vectors, within 16 MB. */
const RESERVE_SECONDS = 30;
const RESERVE_VECTORS = 64;
const RESERVE_VALUES_MAX = 2 ** 22;

export function createInput(settings: Settings, send: Send, follower: Follower): Input {
  return settings.sensor
    ? createSampleInput(settings.sensor, settings, send, follower)
    : createVectorInput(settings, send, follower);
}

function createSampleInput(sensor: Sensor, settings: Settings, send: Send, follower: Follower): Input {
  const periodMs = 1000 / sensor.rate;
  const framer = createFramer(sensor, settings, send);
  const predictor = new Predictor(sensor, createSmoother(settings.smoothing), follower);
  let windowSeconds = 0;
  let leadMs = 0;
  let reserve: Reserve | undefined;
  // Untimed samples are counted from the last known time, since adding periods to a date piles up rounding errors.
  let anchorMs = Number.NaN;
  let counted = 0;

  function openReserve(): Reserve {
    const width = sensor.channels.length;
    const capacity = Math.min((windowSeconds + RESERVE_SECONDS) * sensor.rate, RESERVE_VALUES_MAX / width);
    reserve ??= new Reserve(
      Math.ceil(capacity),
      width,
      sensor.slow.map(({ index }) => index),
    );
    return reserve;
  }

  function sendSpan({ from, to }: Span): void {
    reserve?.release(from, to, framer.add);
    framer.flush();
  }

  return {
    push(row, givenMs, fateAt) {
      const lastMs = anchorMs + counted * periodMs;
      if (givenMs === undefined && !Number.isNaN(anchorMs)) counted++;
      else {
        const stepMs = (givenMs ?? Number.NaN) - lastMs;
        if (stepMs <= 0 && stepMs >= -CLOCK_STEP_BACK_MS_MAX) return [];
        anchorMs = givenMs ?? Date.now();
        counted = 0;
      }
      const timeMs = anchorMs + counted * periodMs;
      const disposition = fateAt(timeMs);
      if (disposition === 'reserve') openReserve().keep(row, timeMs);
      else reserve?.clear();
      if (disposition === 'send') framer.add(row, timeMs);
      return predictor.push(row, timeMs);
    },
    sendWindow: ({ t }) => sendSpan({ from: t - leadMs, to: Infinity }),
    sendSpan,
    flush: framer.flush,
    swap(model) {
      if (!model.signal) return;
      predictor.swap(model, model.signal);
      // A window may start between two samples, and the gateway's resampler lags by one more.
      leadMs = (model.signal.rate === sensor.rate ? 0.99 : 2) * periodMs;
      const seconds = model.signal.window / model.signal.rate;
      if (seconds > windowSeconds) [windowSeconds, reserve] = [seconds, undefined];
    },
  };
}

function createVectorInput(
  { shape: { names, size }, encoding, smoothing }: Settings,
  send: Send,
  follower: Follower,
): Input {
  const smoother = createSmoother(smoothing);
  let running: Model | undefined;
  let reserve: Reserve | undefined;
  // Names need not be in the task's order, nor all of the task's, so they travel with the values.
  const byName = (row: Float32Array): Record<string, number | null> | undefined =>
    names && Object.fromEntries(names.map((name, at) => [name, toNumber(row[at])]));
  const sendRow: SendRow = (row, timeMs) => send({ t: timeMs, features: byName(row) ?? toNumbers(row, encoding) });

  return {
    push(row, timeMs = Date.now(), fateAt) {
      const disposition = fateAt(timeMs);
      if (disposition === 'reserve') {
        reserve ??= new Reserve(RESERVE_VECTORS, size);
        reserve.keep(row, timeMs);
      } else reserve?.clear();
      if (disposition === 'send') sendRow(row, timeMs);
      return running
        ? [smoother.push({ t: timeMs, ...follower.follow(running.predict(byName(row) ?? row), timeMs) })]
        : [];
    },
    sendWindow: () => reserve?.releaseLatest(sendRow),
    sendSpan: ({ from, to }) => reserve?.release(from, to, sendRow),
    flush() {},
    swap(model) {
      running = model;
      smoother.reset();
    },
  };
}
