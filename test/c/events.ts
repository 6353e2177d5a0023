// Models that detect events, and the same question put to TypeScript and to C.
import { detect, type EventModel, finishDetecting } from '../../src/model/detection.ts';
import { createDetectorState } from '../../src/model/detector.ts';
import { decodeModel, encodeModel } from '../../src/model/format.ts';
import { createCutter, pushSample } from '../../src/signal/windows.ts';
import { randomModel, signalInputs } from './models.ts';
import { ask, type Probe } from './probe.ts';

export const WRIST_SIGNAL = {
  rate: 50,
  window: 24,
  hop: 3,
  format: 2,
  channels: ['ax', 'ay', 'az'].map((name) => ({ name })),
};
/** What fits one request of the probe. */
const VALUES_MAX = 65_536;

/** Tells the gestures of the simulated wrist 1 by how far each axis swings. Its features are exact in float32. */
export function wristModel({ envelope = {}, labels = ['shake', 'flick', 'tap'], ...detector } = {}): Uint8Array {
  const inputs = signalInputs(WRIST_SIGNAL, ['ax.min', 'ax.max', 'ay.min', 'ay.max', 'az.min', 'az.max']);
  const overrides = {
    offsets: new Float32Array(6),
    gains: new Float32Array(6).fill(64),
    omega: Int8Array.of(-1, 1, 0, 0, 0, 0, 0, 0, -1, 1, 0, 0, 0, 0, 0, 0, -1, 1),
    rowScales: Uint8Array.of(1, 1, 1),
    shift: 0,
    prototypes: Int16Array.of(152, 60, 44, 52, 96, 112, 8, 44, 68, 0, 0, 0),
  };
  const model = decodeModel(randomModel(inputs, { format: 2, classes: 4, matrices: 1, overrides }));
  return encodeModel({
    ...model,
    envelope: { ...model.envelope, ...envelope },
    classes: [...labels, 'background'],
    detector: {
      votes: 3,
      threshold: 400,
      wait: 3,
      lengths: Uint8Array.of(13, 6, 3),
      rest: Float32Array.of(0.3, 0.3, 0.3),
      ...detector,
    },
  });
}

export function eventModels(): Uint8Array[] {
  return [wristModel(), wristModel({ votes: 1, threshold: 1, wait: 0, rest: new Float32Array() })];
}

/** One unbroken run of whole samples at the model's rate, from the time 0. */
export function eventsInTypeScript(bytes: Uint8Array, samples: Float32Array) {
  const model = decodeModel(bytes) as EventModel;
  const { width, columns, bank } = model.inputs;
  const [cutter, state] = [createCutter(bank.spec), createDetectorState()];
  const events = [];
  let lastMs = 0;
  for (let at = 0; at * width < samples.length; at++) {
    const row = columns.map(({ index }) => samples[at * width + index]);
    pushSample(
      bank.spec,
      cutter,
      { timeMs: (1000 * at) / bank.spec.rate, row, inputRate: bank.spec.rate },
      (window) => {
        events.push(detect(model, state, window));
        lastMs = window.lastMs;
      },
    );
  }
  return [...events, finishDetecting(model, state, lastMs)].filter(Boolean);
}

/** The same for each of several runs, with a reset between them. Also gives the instructions that they took. */
export async function eventsInC(probe: Probe, bytes: Uint8Array, runs: Float32Array[]) {
  const { width, bank } = decodeModel(bytes).inputs;
  const partLength = width * Math.floor(VALUES_MAX / width);
  const requests = runs.map((samples) => [
    ...Array.from({ length: Math.ceil(samples.length / partLength) }, (_, part) =>
      ask.detect(samples.subarray(part * partLength, (part + 1) * partLength)),
    ),
    ask.reset(),
    ask.detect(new Float32Array()),
  ]);
  const [, opened, ...replies] = await probe([
    ask.sensor(width, bank.spec.window),
    ask.model(bytes),
    ...requests.flat(),
  ]);
  if (opened.value !== 'ok') throw new Error(`the model was refused: ${opened.value}`);
  const instructions = replies.reduce((sum, reply) => sum + reply.instructions, 0);
  const events = runs.map((samples, run) =>
    replies.splice(0, requests[run].length).flatMap(({ value }, part) =>
      value.map(({ pushed, beganMsAgo, endedMsAgo, ...event }) => {
        const lastMs = (1000 * (Math.min(part * partLength, samples.length) / width + pushed - 1)) / bank.spec.rate;
        return { t: lastMs - beganMsAgo, end: lastMs - endedMsAgo, ...event };
      }),
    ),
  );
  return { events, instructions };
}

/** Adds to each event how many of its label there have been. */
export function counted(events) {
  const counts = new Map();
  return events.map((event) => ({
    ...event,
    count: counts.set(event.label, (counts.get(event.label) ?? 0) + 1).get(event.label),
  }));
}
