import { EventEmitter } from 'eventemitter3';
import mqtt, { type MqttClient } from 'mqtt';
import {
  connectDevice,
  type Device,
  type DeviceEvents,
  type DeviceOptions,
  type Span,
  type TimedPrediction,
  type Values,
} from '../../devices/js/index.ts';
import { DEFAULT_PREFIX, topicOf } from '../../src/protocol/topics.ts';
import { degradeLink, type Publish } from './bad-link.ts';
import type { FaultInjector } from './dice.ts';
import { type Names, useSmallPackets } from './small-packets.ts';

export interface FaultOptions {
  injector: FaultInjector;
  /** It downloads releases in chunks. */
  smallPackets?: boolean;
  /** Hears of each sample or label that the broker acknowledges. */
  onAcknowledged?(topic: string, payload: Uint8Array): void;
}

const EVENTS = ['prediction', 'release', 'refusal', 'gatewayError', 'connection'] as const;
const RECONNECT_MS = 250;
const CLOCK_JUMP_MS_MAX = 3_600_000;
const REBOOT_CHANCE_PER_CHUNK = 0.04;

/** A device of the library, on a bad link and with a bad clock, that loses its power and starts from its stored model. */
export class FaultyDevice extends EventEmitter<DeviceEvents> implements Device {
  /** How many of its reboots broke a download off. */
  rebootsInUpdate = 0;
  readonly #options: DeviceOptions;
  readonly #faultOptions: FaultOptions;
  /** The outboxes of its earlier lives. */
  readonly #past = { delivered: 0, dropped: 0 };
  #life: { device: Device; client: MqttClient };
  #label: string | null = null;
  #clockOffsetMs = 0;
  #closed = false;

  constructor(options: DeviceOptions, faultOptions: FaultOptions) {
    super();
    this.#options = options;
    this.#faultOptions = faultOptions;
    this.#life = this.#boot({});
  }

  get model(): Device['model'] {
    return this.#life.device.model;
  }

  get online(): boolean {
    return this.#life.device.online;
  }

  get mode(): Device['mode'] {
    return this.#life.device.mode;
  }

  get outbox(): Device['outbox'] {
    const { delivered, dropped, ...waiting } = this.#life.device.outbox;
    return { ...waiting, delivered: delivered + this.#past.delivered, dropped: dropped + this.#past.dropped };
  }

  get streaming(): boolean {
    return this.#life.device.streaming;
  }

  set streaming(streaming: boolean) {
    this.#life.device.streaming = streaming;
  }

  push(values: Values, timeMs = Date.now()): TimedPrediction | undefined {
    return this.#life.device.push(values, timeMs + this.#clockOffsetMs);
  }

  label(name: string | null, span?: Span): void {
    if (!span) this.#label = name;
    this.#life.device.label(name, span && { from: span.from + this.#clockOffsetMs, to: span.to + this.#clockOffsetMs });
  }

  ready(): Promise<void> {
    return this.#life.device.ready();
  }

  flush(): Promise<void> {
    return this.#life.device.flush();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#life.device.close();
    await this.#life.client.endAsync(true);
  }

  #boot(kept: Pick<DeviceOptions, 'model' | 'streaming'>): { device: Device; client: MqttClient } {
    const { url, mqtt: given, ...options } = this.#options;
    const { prefix = DEFAULT_PREFIX, profile = 'default', task, device: name } = options;
    const names: Names = { prefix, profile, task, device: name };
    const client = mqtt.connect(url as string, {
      clientId: `${prefix}:${task}:${name}`,
      will: { topic: topicOf(names, 'up/presence', name), payload: '{"online":false}', qos: 1 },
      reconnectPeriod: RECONNECT_MS,
      reconnectOnConnackError: true,
      resubscribe: false,
      ...given,
    });
    client.on('error', () => {});
    this.#injectFaults(client, names);
    const device = connectDevice({ ...options, ...kept, client });
    device.label(this.#label);
    for (const event of EVENTS) {
      device.on(event, (...facts) => device === this.#life.device && this.emit(event, ...(facts as [never])));
    }
    return { device, client };
  }

  #injectFaults(client: MqttClient, names: Names): void {
    const { injector, smallPackets, onAcknowledged } = this.#faultOptions;
    degradeLink(client, injector);
    if (smallPackets) {
      useSmallPackets(client, names, () => {
        if (injector.strikes('reboots', REBOOT_CHANCE_PER_CHUNK) && this.#reboot(client)) this.rebootsInUpdate++;
      });
    }
    const publish = client.publish as Publish;
    const watched: Publish = (topic, payload, options, done) => {
      if (topic.startsWith(`${names.prefix}/${names.task}/up/`)) return publish(topic, payload, options, done);
      // The library is in the middle of a push, so these wait until it is out of it.
      if (injector.strikes('clocks')) queueMicrotask(() => this.#jumpClock());
      if (injector.strikes('reboots')) setImmediate(() => this.#reboot(client));
      return publish(topic, payload, options, (error) => {
        if (!error) onAcknowledged?.(topic, payload);
        done?.(error);
      });
    };
    client.publish = watched as MqttClient['publish'];
  }

  /** Forwards or backwards, by anything from a millisecond to an hour. */
  #jumpClock(): void {
    const draw = 2 * this.#faultOptions.injector.draw('clocks') - 1;
    this.#clockOffsetMs += Math.sign(draw) * Math.round(CLOCK_JUMP_MS_MAX ** Math.abs(draw));
  }

  /** Tells whether the life with this client was still there to end. */
  #reboot(client: MqttClient): boolean {
    const { device } = this.#life;
    if (this.#closed || client !== this.#life.client) return false;
    this.#past.delivered += device.outbox.delivered;
    this.#past.dropped += device.outbox.dropped + device.outbox.messages;
    client.removeAllListeners('message').end(true);
    void device.close();
    this.#life = this.#boot({ model: device.model?.bytes, streaming: device.streaming });
    return true;
  }
}
