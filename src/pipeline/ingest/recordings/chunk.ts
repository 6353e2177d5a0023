import type { FeatureSpace } from '../../../model/inputs.ts';
import { isSlow } from '../../../signal/spec.ts';
import type { Arrival } from '../arrivals.ts';
import { createLabelTrack, type LabelTrack, merged, type Span, setLabel } from '../labels.ts';

/** Neighbouring frames of one device's clock, which are kept or dropped together. Plain data, and part of the stored format. */
export interface Chunk {
  /** Its serial, as text. */
  name: string;
  serial: number;
  device: string;
  clock: number;
  /** The number of the inputs that its frames were recorded under. */
  layout: number;
  /** The spans of its samples, between pauses. Then the first and the last time of those. */
  runs: [fromMs: number, toMs: number][];
  fromMs: number;
  toMs: number;
  /** When its first frame came, and its latest, by the steady clock. */
  openedAtMs: number;
  atMs: number;
  arrivals: Arrival[];
  bytes: number;
  /** Its earlier frames are stored apart, in parts. The number of the first, and the time that each reaches to. */
  firstPart: number;
  partEnds: number[];
  /** Its latest frames, packed. */
  tail: Uint8Array[];
  /** The labels of its samples. Vectors have none but those of `windowLabels`. */
  spans: Span[];
  /** The windows or vectors that end in it: when each begins, and the class that it is counted under. */
  windowStarts: number[];
  windowLabels: (string | null)[];
  /** Its vectors are not of the task's present inputs, and so are counted under no class. */
  isUnused?: boolean;
}

/** The names and units of a signal's channels, or of a vector's features. Plain data, and part of the stored format. */
export interface Layout {
  isVector: boolean;
  /** A slow channel has its rate. */
  channels: { name: string; unit?: string; rate?: number }[];
}

export function layoutOf({ names, bank }: FeatureSpace): Layout {
  if (!bank) return { isVector: true, channels: names.map((name) => ({ name })) };
  const channels = bank.spec.channels.map((channel) => ({
    name: channel.name,
    ...(channel.unit && { unit: channel.unit }),
    ...(isSlow(channel, bank.spec) && { rate: channel.rate }),
  }));
  return { isVector: false, channels };
}

export function classesOf({ spans, windowLabels }: Chunk): string[] {
  return [...new Set(spans.length > 0 ? spans.map(({ label }) => label) : windowLabels)].filter(
    (label) => label !== null,
  );
}

/** Labels the part of a span that lies in the chunk. */
export function labelChunk(chunk: Chunk, label: string | null, fromMs: number, toMs: number): void {
  setLabel(chunk, label, Math.max(fromMs, chunk.fromMs), Math.min(toMs, chunk.toMs));
}

/** The labels of several chunks of one clock, joined where they touch. */
export function trackOf(chunks: readonly Chunk[], clock: number): LabelTrack {
  const track = createLabelTrack(clock);
  for (const { spans } of chunks) track.spans.push(...spans.map((span) => ({ ...span })));
  track.spans = merged(track.spans.sort((a, b) => a.fromMs - b.fromMs));
  return track;
}
