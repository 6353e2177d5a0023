// Public recordings of events, each split into what is taught and what is tested.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loadTransitions } from '../../simulator/hapt.ts';
import type { Recording } from '../../simulator/recording.ts';
import { type Piece, wholeOf } from '../../src/evaluate/events.ts';
import type { EventOrder } from '../../src/events/learn.ts';
import { UNRELEASED } from '../../src/model/format.ts';
import { openRecordings } from '../../src/recordings/open.ts';
import { lengthOf, type Segment, sliceOf } from '../../src/signal/segment.ts';

/** One model's worth of data. */
export interface Trial {
  order: EventOrder;
  tested: Piece[];
}

const TAUGHT_GESTURES = 55;

export const EVENT_SETS = [
  { name: 'hand gestures', folder: 'events/hand-gestures', target: 0.92, load: loadHandGestures },
  { name: 'transitions', folder: 'hapt', target: 0.89, load: loadHaptTransitions },
  { name: 'falls', folder: 'events/falls', target: 0.88, load: loadFalls },
];

export function orderOf(segments: Segment[], rate: number, names: readonly string[]): EventOrder {
  const signal = { rate, channels: names.map((name) => ({ name })) };
  return { segments, signal, budget: { maxBytes: 1024 }, envelope: UNRELEASED, seed: 1 };
}

export function segmentOf({ subject, sensor, samples, spans }: Recording): Segment {
  const width = sensor.channels.length;
  const channels = sensor.channels.map((_, channel) =>
    Float32Array.from({ length: samples.length / width }, (_, at) => samples[at * width + channel]),
  );
  return { device: subject, channels, spans };
}

async function loadHandGestures(folder: string): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const file of filesIn(folder)) {
    const { segments, columns } = await read([file], 32);
    const [segment] = segments;
    const cut = (segment.spans[TAUGHT_GESTURES - 1].to + segment.spans[TAUGHT_GESTURES].from) >> 1;
    const order = orderOf([sliceOf(segment, { from: 0, to: cut })], 32, columns);
    trials.push({ order, tested: [{ segment, from: cut, to: lengthOf(segment) }] });
  }
  return trials;
}

async function loadHaptTransitions(folder: string): Promise<Trial[]> {
  const [taught, tested] = [await loadTransitions(folder, 'training'), await loadTransitions(folder, 'unseen')];
  const { rate, channels } = taught[0].sensor;
  return [{ order: orderOf(taught.map(segmentOf), rate, channels), tested: tested.map(segmentOf).map(wholeOf) }];
}

async function loadFalls(folder: string): Promise<Trial[]> {
  const part = (isTested: boolean) => filesIn(folder).filter((_, at) => (at % 3 === 0) === isTested);
  const [taught, tested] = [await read(part(false), 50), await read(part(true), 50)];
  return [{ order: orderOf(taught.segments, 50, taught.columns), tested: tested.segments.map(wholeOf) }];
}

function filesIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => name.includes('.csv'))
    .sort()
    .map((name) => join(folder, name));
}

async function read(files: string[], rate: number) {
  const signal = { rate, window: 128, hop: 64 };
  const data = await openRecordings(files, { label: 'label', signal, warn: () => {} });
  const segments: Segment[] = [];
  for await (const own of data.segments()) segments.push(...own);
  return { segments, columns: data.columns };
}
