// The JavaScript device as the page sets it up, and what the page reads from its messages.
import { decode } from '../../src/protocol/encoding.ts';
import { phoneChannelsOf } from '../../src/protocol/pairing.ts';
import type { StatusMessage } from '../../src/protocol/status.ts';
import { connectHostedDevice } from '../js/device.ts';
import type { Host, HostedDevice } from '../js/host.ts';
import { fromBase64, type StoredState } from './storage.ts';
import { socketMaker } from './tunnel.ts';
import type { Teaching } from './unsent.ts';

/** A phone that leaves the Wi-Fi says nothing, and both sides should soon know. */
const KEEPALIVE_SECONDS = 10;

export function connect({ membership: { signal, ...identity }, model }: StoredState, host: Host): HostedDevice {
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
    return connectHostedDevice({ ...options, model: model ? fromBase64(model) : undefined }, host);
  } catch {
    // The gateway sends a model again.
    return connectHostedDevice(options, host);
  }
}

/** Undefined for a frame without a label. */
export function teachingOf(message: Parameters<Host['keep']>[1], rate: number): Teaching | undefined {
  if ('features' in message || message.label === undefined) return undefined;
  if (!('channels' in message)) return { label: message.label, from: Number(message.from), to: Number(message.to) };
  const { label, t: from = 0, channels } = message;
  const [values] = Object.values(channels);
  const length = values.length / (values instanceof Uint8Array ? Float32Array.BYTES_PER_ELEMENT : 1);
  return { label, from, to: from + (1000 * length) / rate };
}

/** Examples by class. Undefined for a status that has none to tell, such as the will of a gateway that crashed. */
export function readTotals(status: Uint8Array): Map<string, number> | undefined {
  try {
    const { classes } = decode(status) as StatusMessage;
    return new Map(Object.entries(classes).filter(([, examples]) => examples > 0));
  } catch {
    return undefined;
  }
}
