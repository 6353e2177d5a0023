import { firstValueFrom } from 'rxjs';
import { BODY_SIGNAL } from '../../../simulator/recording.ts';
import { createGateway } from '../../../src/index.ts';
import { loadModel } from '../../../src/model/model.ts';
import { ManualClock, teachInParts } from '../../support/clock.ts';

const examplesIn = ({ samples }) =>
  Math.max(0, Math.floor((samples.length / 6 - BODY_SIGNAL.window) / BODY_SIGNAL.hop) + 1);

const configOf = (signal, seed) => ({
  tasks: { har: { format: 2, seed, signal: { ...BODY_SIGNAL, ...signal }, profiles: { default: { maxBytes: 1024 } } } },
  mqtt: { port: 0 },
});

/** The last release of a gateway that is taught these segments over MQTT. */
export async function teachLive(segments, { seed, parts, signal = {}, state = undefined }) {
  const clock = new ManualClock();
  const gateway = await createGateway({ config: configOf(signal, seed), clock, state });
  let bytes = new Uint8Array();
  gateway.releases$.subscribe((release) => ({ bytes } = release));
  await teachInParts(gateway, clock, segments, { url: gateway.addresses.mqtt, task: 'har', parts, examplesIn });
  await gateway.close();
  return loadModel(bytes);
}

/** The release that follows a change of the signal, with nothing sent. */
export async function releaseAfterChange(state: string, signal, seed: number) {
  const gateway = await createGateway({ config: configOf(signal, seed), state });
  const { bytes } = await firstValueFrom(gateway.releases$);
  await gateway.close();
  return loadModel(bytes);
}
