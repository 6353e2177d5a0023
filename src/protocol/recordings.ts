// What the HTTP API and the status say about the samples that a task keeps.

/** A span of one device's time. Times on different clocks have nothing to do with each other. */
export interface Stretch {
  device: string;
  /** Changes whenever the device's time starts again, as after a reboot. */
  clock: number;
  /** Inclusive. */
  fromMs: number;
  /** Exclusive. */
  toMs: number;
}

/** Samples without a pause, under one label or under none. */
export interface RecordingReport extends Stretch {
  label: string | null;
  /** About when it began, by the gateway's clock. */
  atMs: number;
  /** How many windows or vectors end in it. Those of a labelled one are its examples. */
  windows: number;
}

/** `GET recordings?device&label&unlabelled=true&offset&limit`, the newest first. Unlabelled ones come only when asked for. */
export interface RecordingPage {
  total: number;
  /** Of all that match, on any page. */
  groups: { label: string | null; device: string; recordings: number; seconds: number; windows: number }[];
  recordings: RecordingReport[];
}

/** `GET recordings/<device>/<clock>/plot?from&to&points`: what is kept of that stretch, labelled or not. */
export interface RecordingPlot {
  channels: string[];
  /** All that is kept of this clock. */
  extent: { fromMs: number; toMs: number };
  /** Each channel's values spread evenly from `fromMs` to `toMs`. Many samples are thinned to their extremes. */
  pieces: { fromMs: number; toMs: number; values: (number | null)[][] }[];
  labels: { label: string; fromMs: number; toMs: number }[];
}

/** `GET recordings/<device>/<clock>/samples?from&to`: the samples themselves, a page at a time. */
export interface SamplePage {
  channels: string[];
  rows: { t: number; values: (number | null)[]; label: string | null }[];
  /** Pass it as `from` for the next page. */
  next: number | null;
}

/** The answer to a label. A cluster's is empty, since the label is still on its way to the device's partition. */
export interface LabelOutcome {
  /** Examples that the label gave, and those that it took from a class. */
  added?: number;
  removed?: number;
}

export interface RecordingsStatus {
  labelledBytes: number;
  unlabelledBytes: number;
  /** Labelled samples that have given way to newer ones. */
  droppedBytes: number;
}
