import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connectDevice } from '../../devices/js/index.ts';
import { writeBackup } from '../../src/gateway/state/backup.ts';
import { restoreBackup } from '../../src/gateway/state/restore.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { blobVectors } from '../support/gestures.ts';
import { ROOT } from '../support/needs.ts';
import { writeFile } from '../support/recordings.ts';
import { blobs, openFolder } from './support.ts';

const FIXTURE = join(ROOT, 'test/fixtures/backup-1');

test('a device that ran a later release takes the next from a restored gateway, also the second time', async () => {
  const folder = scratchFolder();
  const [state, file, once, twice] = ['state', 'backup', 'once', 'twice'].map((name) => join(folder, name));
  const lost = await openGateway(blobs(), { state });
  const sender = await connectPeer(lost.addresses.mqtt, 't');
  await Promise.all(blobVectors(60).map((vector) => sender.send('samples/d', vector)));
  await sender.settled({ learned: 60 });
  expect(await whittle('backup', '--state', state, '--out', file)).toMatchObject({ code: 0, stderr: '' });
  expect(statSync(file).mode & 0o777).toBe(0o600);

  let model: Uint8Array;
  async function takeRelease({ addresses }) {
    const options = { task: 't', device: 'd', vector: { size: 4 }, publicKey: lost.publicKey };
    const device = connectDevice({ ...options, url: addresses.mqtt, model });
    onTestFinished(() => device.close());
    ({ bytes: model } = await new Promise((resolve, reject) => device.on('release', resolve).on('refusal', reject)));
    await device.close();
  }
  await lost.command('t', { command: 'renumber', from: 500 });
  await sender.settled({ releases: { default: 500 } });
  await takeRelease(lost);
  await lost.close();

  expect((await whittle('restore', file, '--state', once)).stdout).toMatch(/"t" go on from number 1\d{3}\./);
  await restoreBackup(file, twice, {});
  for (const restored of [once, twice]) {
    const gateway = await openGateway(blobs(), { state: restored });
    expect(gateway.operatorToken).toBe(lost.operatorToken);
    await takeRelease(gateway);
    await (await connectPeer(gateway.addresses.mqtt, 't')).settled({ learned: 60 });
  }
});

test('a backup holds an imported key, the credentials, and what is only in the log', async () => {
  const [state, keys, restored] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const [signingKey, file] = [writeFile(keys, 'key.pem', pem), join(keys, 'backup')];
  const before = await openFolder(blobs(), state, { signingKey });
  await before.send(blobVectors(5));
  await before.close();
  writeFile(state, 'credentials.json', '{"devices":[]}');
  await writeBackup(state, file);
  renameSync(signingKey, `${signingKey}.moved`);
  await expect(writeBackup(state, file)).rejects.toThrow('key.pem is missing: say where it is with --signing-key');
  expect(readdirSync(keys).sort()).toEqual(['backup', 'key.pem.moved']);

  await restoreBackup(file, restored, {});
  const after = await openFolder(blobs(), restored);
  expect([after.signer.publicKey, after.task.trainer.learned]).toEqual([before.signer.publicKey, 5]);
  expect(readFileSync(join(restored, 'credentials.json'), 'utf8')).toBe('{"devices":[]}');
  expect(statSync(join(restored, 'signing-key.pem')).mode & 0o077).toBe(0);
});

// Its gateway had learned 60 vectors, and released a model of them.
test('a backup of format 1 is restored, but not when it is damaged, and never over a state', async () => {
  const [folder, state] = [scratchFolder(), scratchFolder()];
  const whole = readFileSync(FIXTURE);
  for (const bytes of [whole.subarray(0, -100), whole.with(whole.length >> 1, ~whole[whole.length >> 1])]) {
    await expect(restoreBackup(writeFile(folder, 'bad', bytes), state, {})).rejects.toThrow('it is damaged');
  }
  await restoreBackup(FIXTURE, state, { numberFrom: 70 });
  await expect(restoreBackup(FIXTURE, state, {})).rejects.toThrow('is not empty, and a restore replaces nothing');
  const peer = await connectPeer((await openGateway(blobs(), { state })).addresses.mqtt, 't');
  await peer.settled({ learned: 60, releases: { default: 70 } });
});
