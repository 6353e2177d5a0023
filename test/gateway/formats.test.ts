// Which model format a gateway releases, as devices and operators see it.
import { describe, expect, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { unpack } from '../stored/support.ts';
import { COMMAND, run, scratchFolder } from '../support/command.ts';
import { connectPeer, openGateway, serveIn } from '../support/gateway.ts';
import { blobVectors } from '../support/gestures.ts';
import { teachMotion } from '../support/motion.ts';

const TASK = { vector: { size: 4 }, releases: { intervalSeconds: 0 } };

async function open(settings: object, state?: string) {
  const gateway = await openGateway({ t: { ...TASK, ...settings } }, { state });
  return { gateway, peer: await connectPeer(gateway.addresses.mqtt, 't') };
}

async function teach(peer, labels = ['a', 'b']) {
  const { learned } = await peer.settled({});
  const examples = blobVectors(10 * labels.length, labels);
  await Promise.all(examples.map((example) => peer.send('samples/teacher', example)));
  return peer.settled({ learned: learned + examples.length });
}

/** Waits for the status, and then for the published model that it describes. */
async function expectFormat(peer, format: number, named: string[] = [], profile = 'default') {
  const warnings = named.map((device) => ({ code: 'old-format', device }));
  const status = await peer.settled({ profiles: { [profile]: { format } }, warnings });
  await expect
    .poll(() => loadModel(peer.raw(`models/${profile}`).at(-1)))
    .toMatchObject({ format, release: { number: status.releases[profile] } });
  return status;
}

test('a task that names no format releases format 1, whatever its devices read', async () => {
  const { peer } = await open({});
  await peer.send('up/new/hello', { formats: [1, 2] });
  await peer.send('up/old/hello', {});
  await teach(peer);
  await expectFormat(peer, 1);
});

describe('a task of format 2', () => {
  test('is held back neither by a device that only sends samples, nor by one that reads later formats too', async () => {
    const { peer } = await open({ format: 2 });
    await peer.send('up/future/hello', { formats: [1, 2, 3] });
    await teach(peer);
    await expectFormat(peer, 2);
  });

  test('releases format 1 until the last older device is updated, and names each', async () => {
    const { peer } = await open({ format: 2 });
    await teach(peer);
    await peer.send('up/silent/hello', {});
    await peer.send('up/explicit/hello', { formats: [1] });
    const { warnings, releases } = await expectFormat(peer, 1, ['explicit', 'silent']);
    expect(warnings[0]).toMatchObject({ count: 2, message: expect.stringMatching(/"explicit" reads only.*Update/) });

    await peer.send('up/silent/hello', { formats: [1, 2] });
    expect(await expectFormat(peer, 1, ['explicit'])).toMatchObject({ releases });
    await peer.send('up/explicit/hello', { formats: [1, 2] });
    expect((await expectFormat(peer, 2)).releases.default).toBeGreaterThan(releases.default);
  });

  test("holds back only the older device's profile, also after it moves", async () => {
    const { peer } = await open({ format: 2, profiles: { default: {}, legacy: {} } });
    await peer.send('up/old/hello', {});
    await teach(peer);
    await expectFormat(peer, 1, ['old']);
    await expectFormat(peer, 2, ['old'], 'legacy');

    await peer.send('up/old/hello', { profile: 'legacy' });
    await expectFormat(peer, 2, ['old']);
    await expectFormat(peer, 1, ['old'], 'legacy');
  });

  test('names a bounded number of older devices, and counts them all', async () => {
    const { peer } = await open({ format: 2 });
    await Promise.all(Array.from({ length: 40 }, (_, at) => peer.send(`up/old-${at}/hello`, {})));
    await peer.settled({ warnings: Array(16).fill({ code: 'old-format', count: 40 }) });
  });

  test('remembers across a restart what its devices read, while they are offline', async () => {
    const state = scratchFolder();
    const first = await open({ format: 2 }, state);
    await first.peer.send('up/old/hello', {});
    await first.peer.send('up/new/hello', { formats: [1, 2] });
    for (const name of ['old', 'new']) await first.peer.send(`up/${name}/presence`, { online: false });
    await teach(first.peer);
    const { releases } = await expectFormat(first.peer, 1, ['old']);
    await first.gateway.close();

    const { peer } = await open({ format: 2 }, state);
    expect(await expectFormat(peer, 1, ['old'])).toMatchObject({ releases });
    await teach(peer, ['c']);
    expect((await expectFormat(peer, 1, ['old'])).profiles.default.classes).toContain('c');
  });

  test('stays in format 2 where format 1 does not fit the budget, and says so', async () => {
    // The smallest model takes 158 bytes in format 1. In format 2 one of three classes takes 149.
    const { peer } = await open({ format: 2, profiles: { default: { maxBytes: 156 } } });
    await teach(peer);
    await expectFormat(peer, 2);
    await peer.send('up/old/hello', {});
    await peer.settled({ warnings: [{ message: expect.stringContaining('cannot serve this task') }] });
    await teach(peer, ['c']);
    await peer.settled({ warnings: [{ message: expect.stringContaining('cannot serve this task') }] });
    expect((await expectFormat(peer, 2, ['old'])).profiles.default.classes).toContain('c');
  });
});

test('a task that is changed to format 2 keeps what it has learned', async () => {
  const state = scratchFolder();
  const first = await open({}, state);
  const { classes } = await teach(first.peer);
  await first.gateway.close();
  const { peer } = await open({ format: 2 }, state);
  expect(await expectFormat(peer, 2)).toMatchObject({ classes });
});

describe('whittle serve', () => {
  async function serveHar(folder: string, state: string) {
    const { url, stop, addresses } = await serveIn(folder, state);
    return { peer: await connectPeer(url, 'har'), stop, config: addresses.config };
  }

  test('gives the built-in task format 2 on a new state folder, and keeps to it after a kill', async () => {
    const state = scratchFolder();
    const first = await serveHar(scratchFolder(), state);
    await first.peer.settled(await teachMotion(first.peer));
    const { releases } = await expectFormat(first.peer, 2);
    await first.stop('SIGKILL');
    const { peer } = await serveHar(scratchFolder(), state);
    expect(await expectFormat(peer, 2)).toMatchObject({ releases });
  });

  test('leaves the built-in task in format 1 on a folder of the released version', async (context) => {
    const { peer } = await serveHar(scratchFolder(), await unpack(context, '95b56a9/built-in-state.tar.gz'));
    await peer.settled(await teachMotion(peer));
    await expectFormat(peer, 1);
  });

  test('releases format 2 under the configuration that whittle init writes', async () => {
    const folder = scratchFolder();
    await run(process.execPath, [COMMAND, 'init'], { cwd: folder });
    const { peer, config } = await serveHar(folder, scratchFolder());
    expect(config).toBe('whittle.yaml');
    await peer.settled(await teachMotion(peer));
    await expectFormat(peer, 2);
  });
});
