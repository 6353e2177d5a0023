// Holds the devices' ledger against the gateway's state, and against one unbroken fold over the tape of its log.
import { createPublicKey, verify } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { deserialize } from 'node:v8';
import { Subject } from 'rxjs';
import { resolveConfig } from '../../../src/gateway/config/config.ts';
import { loadTask } from '../../../src/gateway/state/plans.ts';
import { signatureOf, signedPart } from '../../../src/model/format.ts';
import { RECORDING_VIEWS } from '../../../src/pipeline/ingest/recordings/views.ts';
import { foldTask } from '../../../src/pipeline/pipeline.ts';
import { Store } from '../../../src/store/store.ts';
import { type Crowd, nameOf, TASKS } from './crowd.ts';

/** Each vector is one example. A frame is part of several, so it counts as used when the pipeline takes it. */
const usesOf = ({ plan, trainer, ingest }) => (plan.name === 'vectors' ? trainer.learned : ingest.counters.accepted);
const memoryOf = ({ trainer: { learner, holdOut, drift, learned } }) => [learner.snapshot(), holdOut, drift, learned];

/** Every kept sample with its time and label. */
function samplesOf({ ingest }) {
  return RECORDING_VIEWS.list(ingest, { unlabelled: true }).map((recording) => [
    recording,
    RECORDING_VIEWS.samples(ingest, recording),
  ]);
}

export async function auditMessages(folder: string, { acknowledged }: Crowd) {
  const [survivor, unbroken] = ['state', 'unbroken'].map((name) => new Store(join(folder, name)));
  const tape = readTape(join(folder, 'tape'));
  const uses = new Map<string, number>();
  let [missing, surplus, differing, recordings] = [0, 0, 0, 0];
  const recordingFaults: string[] = [];
  for (const plan of resolveConfig({ tasks: TASKS }).tasks) {
    const [killed, replayed] = [survivor, unbroken].map((store) => loadTask(store, plan));
    const log$ = new Subject();
    log$.pipe(foldTask(replayed)).subscribe();
    for (const { position, entry } of tape.filter(({ entry }) => entry.task === plan.name)) {
      const before = usesOf(replayed);
      log$.next({ position, entry });
      if (usesOf(replayed) === before) continue;
      const name = nameOf(entry.device, entry.payload);
      uses.set(name, (uses.get(name) ?? 0) + usesOf(replayed) - before);
    }
    missing += Math.max(0, usesOf(replayed) - usesOf(killed));
    surplus += Math.max(0, usesOf(killed) - usesOf(replayed));
    if (!isDeepStrictEqual(memoryOf(killed), memoryOf(replayed))) differing++;
    const kept = samplesOf(killed);
    const windows = kept.reduce((sum, [recording]) => sum + recording.windows, 0);
    if (!isDeepStrictEqual(kept, samplesOf(replayed))) recordingFaults.push(`${plan.name}: other samples are kept`);
    if (windows < killed.learned)
      recordingFaults.push(`${plan.name}: ${windows} of ${killed.learned} windows are kept`);
    recordings += kept.length;
  }
  await Promise.all([survivor.close(), unbroken.close()]);
  const lost = [...acknowledged].filter((name) => !uses.has(name));
  const twice = [...uses].filter(([, count]) => count > 1).map(([name]) => name);
  return {
    lost: lost.length + missing,
    learnedTwice: twice.length + surplus,
    learnersThatDiffer: differing,
    recordings,
    recordingsThatDiffer: recordingFaults.length,
    culprits: [
      ...recordingFaults,
      ...lost.slice(0, 5).map((name) => `lost: ${name}`),
      ...twice.slice(0, 5).map((name) => `twice: ${name}`),
    ],
  };
}

function readTape(folder: string) {
  const files = readdirSync(folder).filter((name) => name.endsWith('.entries'));
  const entries = files.flatMap((name) => deserialize(readFileSync(join(folder, name))));
  const tape = [...new Map(entries.map((logged) => [logged.position, logged])).values()];
  tape.sort((a, b) => a.position - b.position);
  if (tape.some(({ position }, index) => position !== index + 1)) throw new Error('the log had a hole');
  return tape;
}

export function auditModels(folder: string, { ran }: Crowd) {
  const x = Buffer.from(readFileSync(join(folder, 'state/public-key.hex'), 'utf8').trim(), 'hex').toString('base64url');
  const key = createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } });
  const before = (index: number) => ran.slice(0, index);
  const firstOf = ({ task, number }) => ran.find((other) => other.task === task && other.number === number);
  return {
    releases: new Set(ran.map(firstOf)).size,
    damagedModels: ran.filter(({ bytes }) => !verify(null, signedPart(bytes), key, signatureOf(bytes))).length,
    olderModels: ran.filter((run, at) =>
      before(at).some((old) => old.device === run.device && old.number >= run.number),
    ).length,
    repeatedNumbers: ran.filter((run) => Buffer.compare(run.bytes, firstOf(run).bytes) !== 0).length,
  };
}
