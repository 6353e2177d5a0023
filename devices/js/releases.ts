// Decides whether a model may run on this device.
import { ModelError } from '../../src/model/fields.ts';
import { decodeModel, personalAudience } from '../../src/model/format.ts';
import { loadModel, type Model } from '../../src/model/model.ts';
import type { Settings } from './settings.ts';
import { isSignedBy } from './signature.ts';
import type { Refusal } from './types.ts';

/** Neither a model nor a refusal when there is no news: the broker repeats its retained release on every connect. */
export interface Verdict {
  model?: Model;
  refusal?: Refusal;
}

export function checkRelease(bytes: Uint8Array, settings: Settings, running: Model | undefined): Verdict {
  // An empty message is how a retained one is deleted.
  if (bytes.length === 0) return {};
  let model: Model;
  try {
    model = loadModel(bytes);
  } catch (error) {
    if (error instanceof ModelError) return { refusal: { reason: error.reason, message: error.message } };
    throw error;
  }
  const offered = model.release.number;
  // The profile's release stays retained under the personal one that was built on it.
  const isPersonal = running?.release.audience === personalAudience(settings.profile, settings.device);
  if (isPersonal && model.release.audience === settings.profile && offered < running.release.number) return {};
  const fault =
    forged(model, settings) ?? misaddressed(model, settings) ?? stale(model, running) ?? incompatible(model, settings);
  if (fault) return { refusal: { ...fault, offered } };
  return offered === running?.release.number ? {} : { model };
}

/** Throws when the stored model cannot run here. A release 0 has not been through a gateway, so it has no task and no signature. */
export function loadStored(bytes: Uint8Array | ArrayBuffer, settings: Settings): Model {
  if (!(ArrayBuffer.isView(bytes) || bytes instanceof ArrayBuffer))
    throw new TypeError("model must be a model's bytes");
  const model = loadModel(bytes);
  const released = model.release.number > 0;
  const fault =
    (released ? (forged(model, settings) ?? misaddressed(model, settings)) : undefined) ??
    incompatible(model, settings);
  if (fault) throw new TypeError(`the stored model cannot run here: ${fault.message}`);
  return model;
}

function forged({ bytes }: Model, { publicKey }: Settings): Refusal | undefined {
  if (!publicKey || isSignedBy(bytes, publicKey)) return undefined;
  return { reason: 'signature', message: 'it is not signed with the key that this device trusts' };
}

function misaddressed({ release }: Model, { task, profile, device }: Settings): Refusal | undefined {
  if (release.task !== task) return { reason: 'task', message: `it is for task "${release.task}", not "${task}"` };
  if (release.audience === profile || release.audience === personalAudience(profile, device)) return undefined;
  return { reason: 'audience', message: `it is for profile "${release.audience}", not "${profile}"` };
}

function stale({ release }: Model, running: Model | undefined): Refusal | undefined {
  if (!running || release.number >= running.release.number) return undefined;
  return { reason: 'stale', message: `it is older than release ${running.release.number}, which is running` };
}

function incompatible(model: Model, settings: Settings): Refusal | undefined {
  const message = whatIsLacking(model, settings);
  return message === undefined ? undefined : { reason: 'channels', message };
}

function whatIsLacking(model: Model, { sensor, shape: { names, size } }: Settings): string | undefined {
  if (model.signal && !sensor) return 'it takes raw samples, and this device has vectors';
  if (!model.signal && sensor) return 'it takes vectors, and this device has raw samples';
  if (!names) {
    const { width } = decodeModel(model.bytes).inputs;
    return width === size ? undefined : `it takes vectors of ${width} values, and this device has ${size}`;
  }
  const lacking = model.columns.filter((name) => !names.includes(name));
  return lacking.length === 0 ? undefined : `it reads ${lacking.join(', ')}, which this device lacks`;
}
