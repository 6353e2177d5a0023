// The questions that a released gateway answered about its stored state, to be put to today's in the same way.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { connectPeer } from '../support/gateway.ts';
import { apiOf } from '../support/rollouts.ts';

/** Gives the answers of a served gateway's HTTP API. */
export function askerOf({ addresses }, state: string) {
  const api = apiOf({ addresses, operatorToken: readFileSync(join(state, 'operator-token'), 'utf8').trim() });
  return (path: string, body?: object) => api(`/api/${path}`, body);
}

/** A task's status, its devices, and each kept release with the digest of its signed bytes. Null until all is folded. */
export async function reportOn(ask, task: string) {
  const answers = await Promise.all(['', '/devices', '/releases'].map((path) => ask(`tasks/${task}${path}`)));
  if (!answers.every(({ ok }) => ok)) return null;
  const [status, { devices }, releases] = await Promise.all(answers.map((answer) => answer.json()));
  if (status.pending !== 0) return null;
  for (const release of releases) {
    const bytes = await (await ask(`tasks/${task}/releases/${release.number}/model`)).arrayBuffer();
    release.sha256 = createHash('sha256').update(Buffer.from(bytes)).digest('hex');
  }
  return { status, devices, releases };
}

/** Sends messages that need what was stored: half-filled windows, open labels, `seq`, and windows that wait for a label. */
export async function expectToCarryOn(url: string, task: string, { messages, status, predictions }) {
  const peer = await connectPeer(url, task);
  for (const [topic, message] of messages) await peer.send(topic, message);
  await peer.settled(status);
  for (const [device, expected] of Object.entries(predictions)) {
    await expect.poll(() => peer.all(`predictions/${device}`)).toMatchObject(expected);
  }
}
