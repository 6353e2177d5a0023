// The phone as a device: what the page shows, and what its buttons do.
import { BACKGROUND } from '../../src/model/detector.ts';
import type { EventMessage } from '../../src/protocol/history.ts';
import { phoneChannelsOf } from '../../src/protocol/pairing.ts';
import { checkLabel } from '../js/arguments.ts';
import type { HostedDevice } from '../js/host.ts';
import { Buttons } from './buttons.ts';
import { connect, readTotals, teachingOf } from './connection.ts';
import { keepScreenAwake, sampleMotion } from './motion.ts';
import { type Recording, type StoredState, saveState, toBase64 } from './storage.ts';
import type { Teaching, Unsent } from './unsent.ts';

export interface PhoneState {
  link: 'connecting' | 'online' | 'offline' | 'refused';
  /** The latest samples of up to three channels, the newest last. */
  trace: number[][];
  /** Made on the phone, by that release. */
  prediction?: { label: string; confidence: number; release: number };
  /** The latest, and when it came. `isDismissed` once it has been called nothing. */
  event?: EventMessage & { atMs: number; isDismissed?: boolean };
  /** Whether the gateway has ever told this phone its classes. */
  knowsClasses: boolean;
  holding: string | null;
  /** As much of the present hold as has been framed. */
  held?: Recording;
  problem?: string;
}

const TRACE_SECONDS = 4;
/** MQTT's answers to a wrong or revoked secret. */
const NOT_WELCOME = [4, 5];

export class Phone {
  readonly state: PhoneState = { link: 'connecting', trace: [], knowsClasses: false, holding: null };
  readonly device: HostedDevice;
  readonly buttons: Buttons;
  readonly unsent: Unsent;
  readonly #stored: StoredState;
  readonly #stops: (() => void)[];
  #isStopped = false;

  constructor(stored: StoredState, unsent: Unsent) {
    const { signal } = stored.membership;
    this.#stored = stored;
    this.unsent = unsent;
    this.buttons = new Buttons(stored.buttons, (label) => label === this.state.holding || unsent.secondsOf(label) > 0);
    this.state.knowsClasses = this.buttons.classes.length > 0;
    this.device = connect(stored, {
      unsent: unsent.messages,
      keep: (outgoing, message) => {
        const teaching = teachingOf(message, signal.rate);
        if (!teaching || this.#isStopped) return outgoing;
        this.#extendRecording(teaching);
        return unsent.keep(outgoing, teaching);
      },
      statusArrived: (payload) => this.#follow(readTotals(payload)),
    });
    this.#listen();
    const stopSampling = sampleMotion(phoneChannelsOf(signal), signal.rate, (timeMs, row) => {
      const { trace } = this.state;
      if (!this.canTeach) this.hold(null);
      this.device.push(row, timeMs);
      if (trace.push([...row.subarray(0, 3)]) > TRACE_SECONDS * signal.rate) trace.shift();
    });
    this.#stops = [stopSampling, keepScreenAwake()];
  }

  /** Not while the teaching would have nowhere to go. */
  get canTeach(): boolean {
    return this.state.link !== 'refused' && !this.unsent.isFull;
  }

  /** The last one that was long enough to teach something, until it is undone. */
  get recording(): Recording | undefined {
    return this.#stored.recording;
  }

  addClass(label: string): void {
    this.#act(() => {
      checkLabel(label, undefined);
      this.buttons.add(label);
    });
  }

  removeClass(label: string): void {
    this.#act(() => this.buttons.remove(label));
  }

  /** Labels what is measured from now on, until null. */
  hold(label: string | null): void {
    const { state } = this;
    if (this.#isStopped || label === state.holding || (label !== null && !this.canTeach)) return;
    this.#act(() => {
      this.device.label(label);
      if (state.held && state.held !== this.recording) {
        state.problem = `That was too short to learn from. Hold for at least ${Math.ceil(this.#windowMs / 1000)} s.`;
      }
      Object.assign(state, { holding: label, held: undefined });
    });
  }

  undo(): void {
    const { recording } = this;
    if (!recording || this.state.holding !== null) return;
    this.#act(() => {
      // Whatever has left, or may have, is withdrawn by the label.
      this.device.label(null, recording);
      this.device.withdraw(this.unsent.withdraw(recording));
      this.buttons.noteUndone(recording.label);
      this.#stored.recording = undefined;
    });
  }

  get detectsEvents(): boolean {
    return this.#stored.membership.events === true;
  }

  /** Teaches the latest event as background. */
  dismissEvent(): void {
    const { event } = this.state;
    if (!event || event.isDismissed) return;
    this.#act(() => {
      this.device.label(BACKGROUND, { from: event.t, to: Math.max(event.end, event.t + 1) });
      event.isDismissed = true;
    });
  }

  /** Leaves the connection and the storage to another tab. */
  stop(): void {
    this.#isStopped = true;
    for (const stop of this.#stops) stop();
    this.device.halt();
  }

  get #windowMs(): number {
    const { window, rate } = this.#stored.membership.signal;
    return this.detectsEvents ? 0 : (1000 * window) / rate;
  }

  /** Frame by frame, since the page may close in the middle of a hold. */
  #extendRecording({ label, from, to }: Teaching): void {
    if (label === null || (this.detectsEvents && label === BACKGROUND)) return;
    const held = { label, from: this.state.held?.from ?? from, to };
    this.state.held = held;
    if (held.to - held.from < this.#windowMs) return;
    this.#stored.recording = held;
    this.buttons.noteTaught(label);
    this.#save();
  }

  #follow(totals: Map<string, number> | undefined): void {
    if (!totals) return;
    if (this.detectsEvents) totals.delete(BACKGROUND);
    const before = JSON.stringify(this.buttons.all);
    const [revived] = this.buttons.follow(totals);
    if (revived !== undefined) {
      this.state.problem = `“${revived}” was renamed or deleted, and teaching that had not been sent brings it back. Merge or delete it on the dashboard.`;
    }
    this.state.knowsClasses = true;
    if (JSON.stringify(this.buttons.all) !== before) this.#save();
  }

  #listen(): void {
    const { device, state } = this;
    device.on('prediction', ({ label, confidence }) => {
      state.prediction = { label, confidence, release: device.model?.release.number ?? 0 };
    });
    device.on('event', (event) => {
      state.event = { ...event, atMs: Date.now() };
    });
    device.on('release', ({ bytes }) => {
      state.prediction = undefined;
      this.#stored.model = toBase64(bytes);
      this.#save();
    });
    device.on('connection', ({ online, error }) => {
      if (online && state.link !== 'online') this.buttons.noteConnected();
      const isRefused = NOT_WELCOME.includes((error as { code?: number } | undefined)?.code ?? 0);
      state.link = online ? 'online' : isRefused || state.link === 'refused' ? 'refused' : 'offline';
    });
    device.on('refusal', ({ reason, message }) => {
      if (reason !== 'stale') state.problem = `A release was refused: ${message}.`;
    });
    device.on('gatewayError', ({ error }) => {
      state.problem = `The gateway says: ${error}.`;
    });
  }

  /** Does what the user asked for, or says why not. */
  #act(action: () => void): void {
    this.state.problem = undefined;
    try {
      action();
    } catch (error) {
      this.state.problem = (error as Error).message;
    }
    this.#save();
  }

  #save(): void {
    if (!this.#isStopped) saveState({ ...this.#stored, buttons: this.buttons.all });
  }
}
