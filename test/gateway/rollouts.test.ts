import { expect, test } from 'vitest';
import { decodeModel } from '../../src/model/format.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { connectPeer, openGateway, startMosquitto } from '../support/gateway.ts';
import { blobVectors } from '../support/gestures.ts';
import { writeFile } from '../support/recordings.ts';
import { connectFleet } from '../support/rollouts.ts';

const NAMES = Array.from({ length: 8 }, (_, index) => `d${index}`);

/** A fleet that runs release 1, which knows the classes a, b and c. */
async function running(profile, { names = NAMES, ...config } = {}) {
  const rows = blobVectors(24, ['a', 'b', 'c']).map(({ features, label }) => [...features, label]);
  const recordings = writeFile(scratchFolder(), 'first.csv', ['w,x,y,z,label', ...rows].join('\n'));
  const start = { recordings, label: 'label' };
  const tasks = { t: { vector: { size: 4 }, start, profiles: { default: profile }, releases: { intervalSeconds: 0 } } };
  const gateway = await openGateway(tasks, config);
  const url = config.broker ?? gateway.addresses.mqtt;
  const peer = await connectPeer(url, 't');
  // The fewest that make a class, so that they cause exactly one release.
  const teach = (label) => Promise.all(blobVectors(5, [label]).map((each) => peer.send('samples/teacher', each)));
  await peer.settled({ learned: 24 });
  const fleet = connectFleet(url, names, { publicKey: gateway.publicKey });
  await peer.settled({ learned: 24, ...(profile.approval ? {} : { devices: { running: { 1: names.length } } }) });
  return { gateway, url, peer, teach, fleet, profileStatus: () => peer.status().profiles.default };
}

function giveExamples({ device }, labels) {
  for (const { features, label } of blobVectors(12, labels, 7)) {
    device.label(label);
    device.push(features);
  }
  return device.flush();
}

test.for(['the embedded broker', 'Mosquitto'])(
  'on %s, a bad release stops at the canaries and is rolled back',
  async (kind, context) => {
    const broker = kind === 'Mosquitto' ? (await startMosquitto(context)).url : undefined;
    const { gateway, peer, fleet, profileStatus } = await running(
      { canary: { share: 0.25, examples: 20, soakSeconds: 0 } },
      { broker },
    );

    await gateway.command('t', { command: 'merge', classes: ['a'], into: 'b' });
    await expect.poll(profileStatus).toMatchObject({ release: 1, canary: { release: 2, devices: 2, confirmed: 2 } });
    const canaries = fleet.filter(({ ran }) => ran.includes(2));
    await Promise.all(canaries.map((canary) => giveExamples(canary, ['a', 'b', 'c'])));

    await expect
      .poll(() => profileStatus().paused)
      .toMatch(/^release 2 was rolled back: it scored 6\d.\d% against 100.0%/);
    const { release } = profileStatus();
    await peer.settled({ devices: { running: { [release]: 8 }, behind: 0 } });
    expect(fleet.map(({ ran }) => ran).toSorted()).toEqual(
      [...Array(2).fill([1, 2, release]), ...Array(6).fill([1, release])].toSorted(),
    );
    const [first, again, ...others] = peer.raw('models/default').map((bytes) => decodeModel(new Uint8Array(bytes)));
    expect(others).toEqual([]);
    expect(again).toEqual({ ...first, envelope: { ...first.envelope, number: release } });
  },
);

test('a good release widens, and a device that was away gets only the newest', async () => {
  const { url, gateway, fleet, teach, profileStatus } = await running({
    canary: { devices: ['d3'], examples: 10, soakSeconds: 0 },
  });
  const { model } = fleet[0].device;
  await fleet[0].device.close();

  for (const added of ['m', 'n']) {
    await teach(added);
    await expect.poll(() => fleet[3].device.model.classes).toContain(added);
    await expect.poll(() => profileStatus().canary?.confirmed).toBe(1);
    expect(fleet[4].device.model.classes).not.toContain(added);
    await giveExamples(fleet[3], ['a', 'b', 'c']);
    await expect.poll(() => fleet[4].device.model.classes).toContain(added);
  }
  const [back] = connectFleet(url, ['d0'], { model: model.bytes, publicKey: gateway.publicKey });
  await expect.poll(() => back.ran).toEqual([fleet[4].ran.at(-1)]);
});

test('an operator approves, rolls back, pins and resumes from a shell, and a restart forgets none of it', async () => {
  const state = scratchFolder();
  const { gateway, peer, teach, fleet, profileStatus } = await running({ approval: 'manual' }, { state, names: ['d'] });
  const say = async (...args) => {
    const { stdout, stderr } = await whittle(...args, '--state', state);
    return stdout + stderr;
  };
  expect(profileStatus()).toEqual({ reason: 'first model', waiting: 1 });
  expect(await say('releases', 'approve')).toBe('Release 1 of "default" goes to every device.\n');
  await teach('d');
  // Five examples do not tell this class from "a", which it overlaps.
  await peer.settled({ learned: 29, profiles: { default: { release: 1 } } });
  await say('classes', 'admit', 'd');
  await peer.settled({ profiles: { default: { release: 1, waiting: 2 } } });
  expect(await say('releases', 'approve', '7')).toBe('whittle: release 7 awaits no approval, but release 2 does\n');
  await gateway.command('t', { command: 'approve', release: 2 });
  await expect.poll(() => fleet[0].ran).toEqual([1, 2]);

  expect(await say('releases', 'rollback')).toMatch(
    /^Release 2 .* rolled back.\nRelease 3 .* every device.\nNew releases wait/,
  );
  await expect.poll(() => fleet[0].device.model.classes).toEqual(['a', 'b', 'c']);
  expect(await say('releases', 'pin', '2')).toMatch(/^Release 4 /);
  await expect.poll(() => fleet[0].device.model.classes).toEqual(['a', 'b', 'c', 'd']);
  await gateway.close();
  expect(await say('status')).toMatch(/^whittle: no gateway is running on /);

  await openGateway({ t: { vector: { size: 4 } } }, { state });
  expect(await say('status')).toMatch(
    /Examples {2}8 a, 8 b, 8 c, 5 d\n[\s\S]*Release {3}4: [\s\S]*Paused {4}pinned to release 4, which has the model of release 2\n/,
  );
  expect(
    (await say('releases', 'list')).match(/^default +\d +\D+?(?= +20)/gm).map((row) => row.replace(/ +/g, ' ')),
  ).toEqual(['default 4 current', 'default 3 replaced', 'default 2 rolled back', 'default 1 replaced']);
  expect(await say('releases', 'resume')).toBe('Releases are no longer paused.\n');
});
