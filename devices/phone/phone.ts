// The phone as a device: what the page shows, and what its buttons do.
import { phoneChannelsOf } from '../../src/protocol/pairing.ts';
import { connectDevice, type Device } from '../js/index.ts';
import { keepScreenAwake, sampleMotion } from './motion.ts';
import { fromBase64, type StoredState, saveState, toBase64 } from './storage.ts';
import { socketMaker } from './tunnel.ts';

export interface PhoneState {
  link: 'connecting' | 'online' | 'offline' | 'refused';
  /** The latest samples of up to three channels, the newest last. */
  trace: number[][];
  /** Made on the phone, by that release. */
  prediction?: { label: string; confidence: number; release: number };
  holding: string | null;
  problem?: string;
}

const TRACE_SECONDS = 4;
/** MQTT's answers to a wrong or revoked secret. */
const NOT_WELCOME = [4, 5];
/** A phone that leaves the Wi-Fi says nothing, and both sides should soon know. */
const KEEPALIVE_SECONDS = 10;

export class Phone {
  readonly state: PhoneState = { link: 'connecting', trace: [], holding: null };
  readonly device: Device;
  readonly #stored: StoredState;
  readonly #taught: Map<string, number>;

  constructor(stored: StoredState) {
    const { signal } = stored.membership;
    this.#stored = stored;
    this.#taught = new Map(stored.taught);
    this.device = connect(stored);
    this.#listen();
    keepScreenAwake();
    sampleMotion(phoneChannelsOf(signal), signal.rate, (timeMs, row) => {
      const { trace, holding } = this.state;
      this.device.push(row, timeMs);
      if (trace.push([...row.subarray(0, 3)]) > TRACE_SECONDS * signal.rate) trace.shift();
      if (holding !== null) this.#taught.set(holding, this.secondsOf(holding) + 1 / signal.rate);
    });
  }

  /** Those named here, and those that the model knows. */
  get classes(): string[] {
    return [...new Set([...this.#taught.keys(), ...(this.device.model?.classes ?? [])])];
  }

  secondsOf(label: string): number {
    return this.#taught.get(label) ?? 0;
  }

  addClass(label: string): void {
    this.#taught.set(label, this.secondsOf(label));
    this.#save();
  }

  /** Labels what is measured from now on, until null. */
  hold(label: string | null): void {
    if (label === this.state.holding) return;
    try {
      this.device.label(label);
    } catch (error) {
      this.state.problem = (error as Error).message;
      return;
    }
    // A class that came with the model has to keep its place among the buttons while it is held.
    if (label !== null) for (const known of this.classes) this.#taught.set(known, this.secondsOf(known));
    Object.assign(this.state, { holding: label, problem: undefined });
    this.#save();
  }

  #listen(): void {
    const { device, state } = this;
    let known = device.model?.classes ?? [];
    device.on('prediction', ({ label, confidence }) => {
      state.prediction = { label, confidence, release: device.model?.release.number ?? 0 };
    });
    device.on('release', ({ bytes, classes }) => {
      // An operator has renamed or deleted whichever class the model has lost.
      for (const label of known) if (!classes.includes(label) && label !== state.holding) this.#taught.delete(label);
      known = classes;
      this.#stored.model = toBase64(bytes);
      this.#save();
    });
    device.on('connection', ({ online, error }) => {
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

  #save(): void {
    saveState({ ...this.#stored, taught: [...this.#taught] });
  }
}

function connect({ membership: { signal, ...identity }, model }: StoredState): Device {
  const options = {
    ...identity,
    url: new URL('.', location.href).href.replace(/^http/, 'ws'),
    channels: phoneChannelsOf(signal).map(({ name }) => name),
    rate: signal.rate,
    frameMs: 250,
    // Timers in a worker would need a looser content security policy.
    mqtt: { createWebsocket: socketMaker(), timerVariant: 'native', keepalive: KEEPALIVE_SECONDS },
  } as const;
  try {
    return connectDevice({ ...options, model: model ? fromBase64(model) : undefined });
  } catch {
    // The gateway sends a model again.
    return connectDevice(options);
  }
}
