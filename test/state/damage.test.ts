import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Store } from '../../src/store/store.ts';
import { scratchFolder } from '../support/command.ts';
import { blobVectors } from '../support/gestures.ts';
import { blobs, openFolder } from './support.ts';

test('a damaged database is refused and left as it is, and opens once it is whole again', async () => {
  const folder = scratchFolder();
  const path = join(folder, 'whittle.mdb');
  const before = await openFolder(blobs(), folder);
  await before.send(blobVectors(200, ['a', 'needle']));
  await before.close();
  const sound = readFileSync(path);
  const damages = [
    [sound.subarray(0, sound.length / 2), 'is damaged'],
    [Buffer.alloc(sound.length), 'is damaged'],
    [Buffer.concat([sound.subarray(0, 8192), randomBytes(sound.length - 8192)]), 'is damaged'],
    [Buffer.from(sound.toString('latin1').replaceAll('needle', 'noodle'), 'latin1'), 'does not match its checksum'],
    [Buffer.alloc(0), 'is missing or empty'],
  ];
  for (const [bytes, message] of damages) {
    writeFileSync(path, bytes);
    await expect(openFolder(blobs(), folder)).rejects.toThrow(new RegExp(`${message}.*whittle restore`));
    expect(readFileSync(path).equals(bytes)).toBe(true);
  }
  rmSync(path);
  await expect(openFolder(blobs(), folder)).rejects.toThrow("is missing or empty, but the folder has a gateway's key");

  writeFileSync(path, sound);
  for (const lock of ['gateway-lock', 'whittle.mdb-lock']) writeFileSync(join(folder, lock), randomBytes(5000));
  expect((await openFolder(blobs(), folder)).task.trainer.learned).toBe(200);
});

test('an entry that the fold throws on is named, and set aside at the next start, up to a limit', async () => {
  const folder = scratchFolder();
  const poison = { type: 'decision', decision: null, fitted: null };
  const first = await openFolder(blobs(), folder);
  await Promise.all([first.send(blobVectors(3)), first.log.append('t', poison), first.send(blobVectors(4))]);
  await expect(first.drain()).rejects.toThrow(
    /task "t" failed on entry 4 of the log, a decision: .*Start the gateway again/,
  );
  await first.close();

  const second = await openFolder(blobs(), folder);
  const file = join(folder, 'set-aside/4.json');
  expect(second.task.trainer.learned).toBe(7);
  expect(second.said).toMatchObject([{ level: 'error', file }]);
  expect(JSON.parse(readFileSync(file, 'utf8'))).toMatchObject(poison);
  await second.log.append('t', poison);
  await second.close();

  for (let count = 1; count < 100; count++) writeFileSync(`${file}.${count}`, '');
  await expect(openFolder(blobs(), folder)).rejects.toThrow(/entry 9 of the log.*move .*set-aside elsewhere/);
  expect(readdirSync(join(folder, 'set-aside'))).toHaveLength(100);
});

test('a checkpoint that throws half-way writes nothing', async () => {
  const store = new Store(scratchFolder());
  const position = await store.log.append('entry');
  const save = () => {
    store.stateOf('t').put('task', 'half', 1);
    throw new Error('the other half');
  };
  await expect(store.checkpoint(position, save)).rejects.toThrow('the other half');
  await store.log.append('next');
  expect([store.stateOf('t').get('task', 'half'), store.checkpointed, store.log.read(0, 9).length]).toEqual([
    undefined,
    0,
    2,
  ]);
  await store.close();
});
