import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { Aedes } from 'aedes';
import { expect, onTestFinished } from 'vitest';
import { connectDevice, type Device, type DeviceEvents, type DeviceOptions } from '../../devices/js/index.ts';
import { confidenceTable } from '../../src/model/decision.ts';
import { type Envelope, encodeModel } from '../../src/model/format.ts';
import { type FeatureSpace, selectInputs, signalSpace } from '../../src/model/inputs.ts';
import { decode } from '../../src/protocol/encoding.ts';
import type { SignalSpec } from '../../src/signal/spec.ts';

export const SIGNAL: SignalSpec = { rate: 50, window: 8, hop: 4, channels: [{ name: 'a' }, { name: 'b' }] };
export const MODELS = 'whittle/t/models/default';

/** A model of one feature, which says "low" below 0.5 and "high" above. */
export function thresholdModel(
  feature: string,
  envelope: Partial<Envelope> = {},
  space: FeatureSpace = signalSpace(SIGNAL),
): Uint8Array {
  return encodeModel({
    format: 1,
    envelope: { task: 't', audience: 'default', number: 1, ...envelope },
    inputs: selectInputs(space, [space.names.indexOf(feature)]),
    classes: ['low', 'high'],
    classifier: {
      kind: 'projection',
      offsets: Float32Array.of(0),
      gains: Float32Array.of(100),
      rank: 1,
      omega: Int8Array.of(1),
      rowScales: Uint8Array.of(1),
      shift: 0,
      prototypes: Int16Array.of(0, 100),
      prototypeClasses: Uint8Array.of(0, 1),
      prototypeMatrices: Uint8Array.of(0, 0),
      confidence: confidenceTable((margin) => 0.5 + margin / 2),
    },
  });
}

export type Body = Record<string, unknown>;

export interface Broker {
  url: string;
  /** Everything that clients have published, in order. */
  heard: { topic: string; body: Body; qos: number; retain: boolean }[];
  /** The bodies heard on a topic under `whittle/t/`. */
  on(topic: string): Body[];
  publish(topic: string, payload: Uint8Array | string, retain?: boolean): Promise<void>;
  /** While unreachable it cuts every connection, and keeps its port. */
  setReachable(reachable: boolean): void;
  /** While stalled it acknowledges nothing. */
  setStalled(stalled: boolean): void;
}

/** A real broker on loopback, until the test ends. */
export async function startBroker(): Promise<Broker> {
  const heard: Broker['heard'] = [];
  const sockets = new Set<Socket>();
  let reachable = true;
  let held: (() => void)[] | undefined;
  const aedes = await Aedes.createBroker({
    authorizePublish(_, { topic, payload, qos, retain }, done) {
      heard.push({ topic, body: decode(new Uint8Array(payload as Buffer)) as Body, qos, retain });
      if (held) held.push(done);
      else done();
    },
  });
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    if (reachable) aedes.handle(socket);
    else socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function setReachable(value: boolean): void {
    reachable = value;
    if (!reachable) for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => {
    setReachable(false);
    server.close();
    aedes.close();
  });
  return {
    url: `mqtt://127.0.0.1:${(server.address() as AddressInfo).port}`,
    heard,
    on: (topic) => heard.filter((message) => message.topic === `whittle/t/${topic}`).map(({ body }) => body),
    publish: (topic, payload, retain = true) =>
      new Promise((resolve) => {
        const packet = { cmd: 'publish', topic, payload: Buffer.from(payload), qos: 1, dup: false, retain } as const;
        aedes.publish(packet, () => resolve());
      }),
    setReachable,
    setStalled(stalled) {
      for (const done of held ?? []) done();
      held = stalled ? [] : undefined;
    },
  };
}

/** Device `d` of task `t`, with frames of four samples, until the test ends. */
export function startDevice({ url }: { url?: string }, options: Partial<DeviceOptions> = {}): Device {
  const input = options.vector ? {} : { channels: ['a', 'b'], rate: 50 };
  const mqtt = url === undefined ? undefined : { reconnectPeriod: 20 };
  const device = connectDevice({ url, mqtt, task: 't', device: 'd', frameMs: 80, ...input, ...options });
  onTestFinished(() => device.close());
  return device;
}

/** A list that grows with each such event. */
export function collect<E extends keyof DeviceEvents>(device: Device, event: E): DeviceEvents[E][0][] {
  const seen: DeviceEvents[E][0][] = [];
  device.on(event, (...[value]) => seen.push(value));
  return seen;
}

export async function untilOnline(device: Device, online = true): Promise<void> {
  await expect.poll(() => device.online).toBe(online);
}

export async function untilRunning(device: Device, number: number): Promise<void> {
  await expect.poll(() => device.model?.release.number).toBe(number);
}

/** Pushes the samples with these indexes on a grid of 20 ms. */
export function pushRange(device: Device, from: number, to: number, row: (number | null)[] = [0, 1]): void {
  for (let index = from; index < to; index++) device.push(row, 20 * index);
}
