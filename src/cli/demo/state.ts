import { EventEmitter } from 'eventemitter3';
import { loadModel, type Model } from '../../../devices/js/index.ts';
import type { Fleet, Outcome } from '../../../simulator/fleet.ts';
import type { Segment } from '../../../simulator/recording.ts';
import type { StatusMessage } from '../../protocol/status.ts';

export interface DemoInfo {
  title: string;
  /** What the devices are attached to, in the plural. */
  subjects: string;
  bankSize: number;
  broker: string;
  /** The link that signs in. */
  dashboard: string;
  task: string;
  /** The state folder. */
  folder: string;
}

export interface Score {
  windows: number;
  correct: number;
}

/** A release, and its scores on the devices of subjects who never send a label. */
export interface ScoredRelease {
  model: Model;
  reason: string;
  atSeconds: number;
  total: Score;
  byClass: Map<string, Score>;
}

interface DemoEvents {
  release: [scored: ScoredRelease];
  /** A release has classified enough windows for its accuracy to mean something. */
  measured: [scored: ScoredRelease];
  note: [text: string];
}

export const MEASURED_WINDOWS = 1000;
const RELEASES_KEPT = 50;

/** All that the demo's views show. */
export class DemoState extends EventEmitter<DemoEvents> {
  readonly info: DemoInfo;
  /** Oldest first. */
  readonly releases: ScoredRelease[] = [];
  /** Everything that the test subjects do, labelled or not. */
  classes: string[] = [];
  status: StatusMessage | undefined;
  latestNote: { text: string; atSeconds: number } | undefined;
  readonly #fleet: Fleet;
  readonly #startMs = performance.now();
  #testSubjects = new Set<string>();

  constructor(info: DemoInfo, fleet: Fleet) {
    super();
    this.info = info;
    this.#fleet = fleet;
    fleet.on('prediction', (outcome) => this.#count(outcome));
  }

  get seconds(): number {
    return (performance.now() - this.#startMs) / 1000;
  }

  get newest(): ScoredRelease | undefined {
    return this.releases.at(-1);
  }

  get devices(): { isUnseen: boolean; release: number | undefined }[] {
    return [...this.#fleet.devices].map(([subject, { model }]) => ({
      isUnseen: this.#testSubjects.has(subject),
      release: model?.release.number,
    }));
  }

  setTestSegments(segments: readonly Segment[]): void {
    this.#testSubjects = new Set(segments.map(({ subject }) => subject));
    this.classes = [...new Set(segments.map(({ label }) => label))].sort();
  }

  addRelease({ bytes, reason }: { bytes: Uint8Array; reason: string }): void {
    const scored = { model: loadModel(bytes), reason, atSeconds: this.seconds, total: blank(), byClass: new Map() };
    if (this.releases.push(scored) > RELEASES_KEPT) this.releases.shift();
    this.emit('release', scored);
  }

  setStatus(status: StatusMessage): void {
    this.status = status;
  }

  note(text: string): void {
    this.latestNote = { text, atSeconds: this.seconds };
    this.emit('note', text);
  }

  #count({ subject, truth, label, release }: Outcome): void {
    const scored = this.releases.findLast(({ model }) => model.release.number === release);
    if (!scored || !this.#testSubjects.has(subject)) return;
    const own = scored.byClass.get(truth) ?? blank();
    scored.byClass.set(truth, own);
    for (const score of [scored.total, own]) {
      score.windows++;
      score.correct += Number(label === truth);
    }
    if (scored.total.windows === MEASURED_WINDOWS) this.emit('measured', scored);
  }
}

export function shareOf({ correct, windows }: Score): number {
  return windows === 0 ? 0 : correct / windows;
}

function blank(): Score {
  return { windows: 0, correct: 0 };
}
