// What all workers of a deployment must have in common. The first to start sets it down, and the others are held to it.
import { createPrivateKey } from 'node:crypto';
import { join } from 'node:path';
import { changeBetween } from '../../pipeline/adapt.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import type { Settings } from '../config/config.ts';
import { readIfThere, writeWhole } from '../state/files.ts';
import {
  createKey,
  createSigner,
  openSigner,
  PRIVATE_KEY_FILE,
  readPublicKey,
  type Signer,
  toHex,
} from '../state/keys.ts';
import { type Cluster, settle } from './connection.ts';

interface SharedKey {
  publicKey: string;
  /** Absent when the workers are given the key as a file. */
  pem?: string;
}

/** Throws for what a cluster does not do. */
export function checkFit({ prefix, tasks, lan }: Settings): void {
  const refuse = (key: string, why: string): never => {
    throw new Error(`${key}: on NATS, ${why}`);
  };
  if (prefix.includes('.')) refuse('prefix', 'a topic cannot hold a "."');
  if (lan) refuse('lan', 'the gateway has no broker of its own for phones');
  for (const { name, profiles, sources, homeAssistant, unlabelled, events, states, space } of tasks) {
    if (!/^[\w-]+$/.test(name)) refuse(`tasks.${name}`, 'a task\'s name is letters, digits, "_" and "-"');
    if (profiles.some((profile) => profile.name.includes('.')))
      refuse(`tasks.${name}.profiles`, 'a name cannot hold a "."');
    if (sources.length > 0) refuse(`tasks.${name}.sources`, "only Whittle's own topics are partitioned");
    if (homeAssistant) refuse(`tasks.${name}.homeAssistant`, 'no one worker sees every prediction');
    if (events ?? states) refuse(`tasks.${name}.${events ? 'events' : 'states'}`, 'the learner sees no recordings');
    if (space.bank?.spec.channels.some(({ hold }) => hold)) refuse(`tasks.${name}.signal`, 'no channel can hold');
    if (unlabelled.guess) refuse(`tasks.${name}.unlabelled.guess`, 'the learner sees no unlabelled windows');
  }
}

export async function agreeOnTasks({ records, partitions }: Cluster, plans: TaskPlan[]): Promise<void> {
  const agreed = <T>(key: string, own: T): Promise<T> =>
    settle(() => records.change<T>(key, (before) => before ?? own));
  const count = await agreed('partitions', partitions);
  if (count !== partitions)
    throw new Error(`this server maps devices to ${partitions} partitions, but their state lies in ${count}`);
  for (const { name, space } of plans) {
    if (changeBetween(await agreed(`inputs.${name}`, space), space)) {
      throw new Error(
        `the cluster holds what task "${name}" learned from other inputs: change them back, or rename the task`,
      );
    }
  }
}

/** Without `signingKey` the cluster keeps the key, and each worker's folder has a copy. */
export async function agreeOnKey(
  { records, logger }: Cluster,
  folder: string,
  imported: string | undefined,
): Promise<Signer> {
  const path = join(folder, PRIVATE_KEY_FILE);
  const pem = imported ? undefined : ((await readIfThere(path)) ?? createKey());
  const own: SharedKey = {
    publicKey: toHex(
      pem ? createSigner(createPrivateKey(pem)).publicKey : await readPublicKey({ hexOrFile: imported as string }),
    ),
    pem,
  };
  const shared = await settle(() => records.change<SharedKey>('key', (before) => before ?? own));
  if (shared.pem && !imported && (await readIfThere(path)) === undefined) await writeWhole(path, shared.pem, 0o600);
  else if (shared.publicKey !== own.publicKey) {
    throw new Error(
      `the cluster signs with the key ${shared.publicKey}: name its file under "signingKey", or use an empty state folder`,
    );
  }
  return openSigner(folder, imported, logger);
}
