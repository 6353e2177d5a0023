import { EventEmitter } from 'eventemitter3';
import type { Model, Values } from '../../src/model/model.ts';
import { decode, encode } from '../../src/protocol/encoding.ts';
import type { ErrorMessage, QuietShares } from '../../src/protocol/messages.ts';
import { type Payloads, topicOf } from '../../src/protocol/topics.ts';
import { FORMATS } from '../../src/signal/kinds.ts';
import { checkLabel, checkTime, readRow } from './arguments.ts';
import { Follower } from './follower.ts';
import type { Host, HostedDevice } from './host.ts';
import { createInput, type Disposition, type Input } from './inputs.ts';
import { type Link, openLink } from './link.ts';
import { Outbox, type OutgoingMessage } from './outbox.ts';
import { Picker, readMode } from './quiet.ts';
import { checkRelease, loadStored } from './releases.ts';
import { type Settings, settle } from './settings.ts';
import type { Device, DeviceEvents, DeviceOptions, Refusal, Span, TimedPrediction } from './types.ts';

type Report = 'up/hello' | 'up/presence' | 'up/release' | 'up/prediction';

const CLOSE_TIMEOUT_MS = 2000;
/** Spans that were labelled ahead of their samples. The earliest given are forgotten first. */
const SPANS_AHEAD_MAX = 64;
const EVENT_MARGIN_MS = 2000;

/** Returns at once and connects in the background, so a device with a stored model works while the gateway is away. */
export function connectDevice(options: DeviceOptions): Device {
  return new ConnectedDevice(options);
}

export function connectHostedDevice(options: DeviceOptions, host: Host): HostedDevice {
  return new ConnectedDevice(options, host);
}

class ConnectedDevice extends EventEmitter<DeviceEvents> implements HostedDevice {
  readonly #host: Host | undefined;
  readonly #settings: Settings;
  readonly #input: Input;
  readonly #outbox: Outbox;
  readonly #link: Link;
  /** Tells the gateway that `seq` and the clock have started again. */
  readonly #boot = Math.floor(Math.random() * 2 ** 31);
  readonly #picker = new Picker();
  readonly #follower = new Follower({
    event: (event) => {
      const { count: _, ...detected } = event;
      this.#tell('up/event', detected);
      this.emit('event', event);
    },
    change: (change) => {
      this.#tell('up/change', { t: change.t, label: change.label });
      this.emit('change', change);
    },
  });
  #shares: QuietShares | undefined;
  #spansAhead: Span[] = [];
  /** The class that the gateway last heard from this device's model. */
  #reported: string | undefined;
  #seq = 0;
  #model: Model | undefined;
  #label: string | null = null;
  /** The first sample after a label is sent at once, which tells the gateway that it can make a model. */
  #hasLabelEnded = false;
  #streaming: boolean;
  #closing: Promise<void> | undefined;

  constructor(options: DeviceOptions, host?: Host) {
    super();
    this.#host = host;
    this.#settings = settle(options);
    this.#streaming = options.streaming ?? true;
    // Each message carries its own label, so that losing one cannot mislabel the rest.
    this.#input = createInput(
      this.#settings,
      (message) => this.#send('samples', this.#label === null ? message : { ...message, label: this.#label }),
      this.#follower,
    );
    if (options.model !== undefined) this.#run(loadStored(options.model, this.#settings));
    this.#link = openLink(options, this.#settings, {
      connected: () => this.#greet(),
      disconnected: () => this.#noteConnection(),
      failed: (error) => this.emit('connection', { online: this.online, error }),
      modelArrived: (payload) => this.#consider(payload),
      modeArrived: (payload) => this.#setMode(payload),
      errorArrived: (payload) => this.#relayError(payload),
      statusArrived: host && ((payload) => host.statusArrived(payload)),
    });
    this.#outbox = new Outbox(this.#link.publish, this.#settings.outboxBytesMax);
    for (const outgoing of host?.unsent ?? []) this.#outbox.add(outgoing);
  }

  get model(): Model | undefined {
    return this.#model;
  }

  get online(): boolean {
    return this.#link.online;
  }

  get outbox(): Device['outbox'] {
    return this.#outbox.counts;
  }

  get mode(): Device['mode'] {
    return this.#shares && this.#model ? 'quiet' : 'stream';
  }

  get streaming(): boolean {
    return this.#streaming;
  }

  set streaming(streaming: boolean) {
    if (!streaming) this.#input.flush();
    this.#streaming = streaming;
  }

  push(values: Values, timeMs?: number): TimedPrediction | undefined {
    this.#checkOpen();
    checkTime(timeMs);
    const predictions = this.#input.push(readRow(values, this.#settings.shape), timeMs, this.#fateAt);
    if (this.#hasLabelEnded) this.#input.flush();
    this.#hasLabelEnded = false;
    for (const prediction of predictions) {
      if (this.#shares && this.#streaming && !this.#model?.detector) this.#speakQuietly(prediction, this.#shares);
      this.emit('prediction', prediction);
    }
    return predictions.at(-1);
  }

  label(name: string | null, span?: Span): void {
    this.#checkOpen();
    checkLabel(name, span);
    if (span || name !== this.#label) this.#input.flush();
    if (span) this.#labelSpan(name, { from: span.from, to: span.to });
    else {
      this.#hasLabelEnded = name === null && (this.#hasLabelEnded || this.#label !== null);
      this.#label = name;
    }
  }

  ready(): Promise<void> {
    return this.#outbox.ready();
  }

  flush(): Promise<void> {
    this.#input.flush();
    return this.#outbox.flushed();
  }

  close(): Promise<void> {
    this.#closing ??= this.#leave();
    return this.#closing;
  }

  withdraw(messages: readonly OutgoingMessage[]): void {
    this.#outbox.withdraw(new Set(messages));
  }

  halt(): void {
    this.#closing ??= this.#link.close(false);
    this.#outbox.abandon();
  }

  #checkOpen(): void {
    if (this.#closing) throw new Error('the device is closed');
  }

  readonly #fateAt = (timeMs: number): Disposition => {
    if (!this.#streaming) return 'drop';
    if (this.mode === 'stream' || this.#label !== null) return 'send';
    return this.#spansAhead.some(({ from, to }) => from <= timeMs && timeMs < to) ? 'send' : 'reserve';
  };

  #labelSpan(label: string | null, span: Span): void {
    if (label !== null) {
      // An event is learned from its surroundings too, and may lie beside its label.
      const { detector, signal } = this.#model ?? {};
      const marginMs = detector && signal ? EVENT_MARGIN_MS + (1000 * signal.window) / signal.rate : 0;
      const wanted = { from: span.from - marginMs, to: span.to + marginMs };
      this.#spansAhead = [...this.#spansAhead, wanted].slice(-SPANS_AHEAD_MAX);
      // What is in reserve was pushed without a label, and must not take the one that holds now.
      const holding = this.#label;
      this.#label = null;
      if (this.#streaming) this.#input.sendSpan(wanted);
      this.#label = holding;
    }
    this.#send('labels', { label, ...span });
  }

  #speakQuietly(prediction: TimedPrediction, shares: QuietShares): void {
    const { t, label, confidence } = prediction;
    if (label !== this.#reported) this.#report('up/prediction', { t, label, confidence });
    this.#reported = label;
    if (!this.#picker.picks(prediction, shares)) return;
    this.#input.sendWindow(prediction);
    // The gateway publishes its own answer for that window, which would stand until this device's next change.
    this.#reported = undefined;
  }

  /** The gateway finds a streaming device's events and changes by itself. A quiet one's wait in the outbox like samples. */
  #tell<R extends 'up/event' | 'up/change'>(route: R, message: Payloads[R]): void {
    if (this.mode === 'quiet' && this.#streaming)
      this.#outbox.add(this.#outgoing(route, { ...message, boot: this.#boot }));
  }

  #setMode(payload: Uint8Array): void {
    const message = readMode(payload);
    if (message) this.#shares = message.mode === 'quiet' ? message : undefined;
  }

  #send<R extends 'samples' | 'labels'>(route: R, message: Payloads[R]): void {
    const outgoing = this.#outgoing(route, { seq: this.#seq++, boot: this.#boot, ...message });
    this.#outbox.add(this.#host?.keep(outgoing, message) ?? outgoing);
  }

  /** Reports skip the outbox: they describe the present, and are made afresh on every connect. */
  #report<R extends Report>(route: R, message: Payloads[R]): Promise<boolean> {
    if (!this.online) return Promise.resolve(false);
    return new Promise((resolve) => this.#link.publish(this.#outgoing(route, message), resolve));
  }

  #outgoing(route: keyof Payloads, message: object): OutgoingMessage {
    const { device, encoding } = this.#settings;
    return { topic: topicOf(this.#settings, route, device), payload: encode(message, encoding) };
  }

  #greet(): void {
    const { profile, sensor, personal } = this.#settings;
    this.#report('up/hello', {
      profile,
      formats: FORMATS,
      ...(sensor && { channels: [...sensor.channels] }),
      ...(personal && { personal }),
    });
    this.#report('up/presence', { online: true });
    this.#reportRelease();
    this.#reported = undefined;
    this.#noteConnection();
  }

  #noteConnection(): void {
    this.#outbox.setOnline(this.online);
    this.emit('connection', { online: this.online });
  }

  #consider(payload: Uint8Array): void {
    const { model, refusal } = checkRelease(payload, this.#settings, this.#model);
    if (model) this.#run(model);
    if (model || refusal) this.#reportRelease(refusal);
    if (model) this.emit('release', model);
    if (refusal) this.emit('refusal', refusal);
  }

  #run(model: Model): void {
    this.#follower.swap(model);
    this.#model = model;
    this.#input.swap(model);
  }

  #reportRelease(refusal?: Refusal): void {
    this.#report('up/release', {
      running: this.#model?.release.number ?? null,
      ...(refusal && { refused: refusal.reason }),
      ...(refusal?.offered !== undefined && { offered: refusal.offered }),
    });
  }

  #relayError(payload: Uint8Array): void {
    const error = readError(payload);
    if (error) this.emit('gatewayError', error);
  }

  async #leave(): Promise<void> {
    this.#follower.interrupt();
    const offline = this.flush().then(() => this.#report('up/presence', { online: false }));
    const acknowledged = await within(CLOSE_TIMEOUT_MS, offline);
    await this.#link.close(acknowledged);
    this.#outbox.abandon();
  }
}

/** Anyone may publish on the topic, so what is not an error message is ignored. */
function readError(payload: Uint8Array): ErrorMessage | undefined {
  try {
    const message = decode(payload) as ErrorMessage;
    return typeof message.reason === 'string' && typeof message.error === 'string' ? message : undefined;
  } catch {
    return undefined;
  }
}

/** The outcome, or false when it does not come in time. */
function within(timeoutMs: number, outcome: Promise<boolean>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, timeoutMs, false);
    outcome.then(resolve).finally(() => clearTimeout(timer));
  });
}
