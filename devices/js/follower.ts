// Follows one model after another along a device's windows, to the events or the changes of state that they amount to.
import { decideWindow, detectsEvents, finishDetecting, takeDecision } from '../../src/model/detection.ts';
import { createDetectorState, type DetectedEvent } from '../../src/model/detector.ts';
import { type CompactModel, decodeModel } from '../../src/model/format.ts';
import type { Model, Prediction } from '../../src/model/model.ts';
import { advanceState, createStateMachine, interrupt, stateTimeOf } from '../../src/model/states.ts';
import type { ChangeMessage, EventMessage } from '../../src/protocol/history.ts';
import type { Window } from '../../src/signal/windows.ts';

interface Listener {
  event(event: EventMessage): void;
  change(change: ChangeMessage): void;
}

export class Follower {
  readonly #listener: Listener;
  readonly #detector = createDetectorState();
  readonly #machine = createStateMachine();
  readonly #counts = new Map<string, number>();
  #compact: CompactModel | undefined;
  #state: ChangeMessage | undefined;
  #lastMs = 0;

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  swap(model: Model): void {
    this.#endEvent();
    this.#compact = decodeModel(model.bytes);
  }

  /** Takes a window of the model's own channels. */
  predict(model: Model, { channels, firstMs, lastMs }: Window): Prediction {
    const compact = this.#compact;
    if (!compact || !detectsEvents(compact))
      return this.follow(model.predictWindow(channels), stateTimeOf(firstMs, lastMs));
    const decision = decideWindow(compact, channels);
    this.#lastMs = lastMs;
    this.#count(takeDecision(compact, this.#detector, decision, lastMs));
    return { label: compact.classes[decision.classIndex], confidence: decision.confidence };
  }

  follow(prediction: Prediction, timeMs: number): Prediction {
    const { classes, waits } = this.#compact ?? {};
    const change = classes && waits && advanceState(this.#machine, { classes, waits }, prediction.label, timeMs);
    if (!change) return prediction;
    const [before, t] = [this.#state, Math.round(change.t)];
    const previousSeconds = before ? Math.max(0, t - before.t) / 1000 : null;
    this.#state = { t, label: change.label, previous: before?.label ?? null, previousSeconds };
    this.#listener.change({ ...this.#state });
    return prediction;
  }

  /** At a gap in the samples, and at their end. */
  interrupt(): void {
    this.#endEvent();
    interrupt(this.#machine);
  }

  #endEvent(): void {
    if (this.#compact && detectsEvents(this.#compact))
      this.#count(finishDetecting(this.#compact, this.#detector, this.#lastMs));
  }

  #count(event: DetectedEvent | undefined): void {
    if (!event) return;
    const count = (this.#counts.get(event.label) ?? 0) + 1;
    this.#counts.set(event.label, count);
    this.#listener.event({ ...event, t: Math.round(event.t), end: Math.round(event.end), count });
  }
}
