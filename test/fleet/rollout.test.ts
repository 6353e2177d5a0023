import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { allOf, releaseFor } from '../../src/fleet/releases.ts';
import { reportReleases } from '../../src/gateway/api/reports.ts';
import { decodeModel } from '../../src/model/format.ts';
import { openTask } from '../support/folded-task.ts';
import { blobVectors } from '../support/gestures.ts';

const NAMES = ['d0', 'd1', 'd2', 'd3', 'd4', 'd5', 'd6', 'd7'];

/** Eight devices that run release 1. `offer` has the gate make another release of the same model. */
async function fleetOf(profile) {
  const folded = openTask({ vector: { size: 4 }, profiles: { default: profile } });
  onTestFinished(() => folded.close());
  for (const vector of blobVectors(20)) folded.send('samples', 'teacher', vector);
  await folded.release();
  const [{ bytes }] = allOf(folded.task.releases.profiles[0]);
  for (const name of NAMES) folded.send('up/hello', name, { running: 1 });
  const record = () => folded.task.releases.profiles[0];
  const offer = () =>
    folded.append({ type: 'decision', decision: { ...record().decision, release: { number: 1, bytes } } });
  const confirm = (names) =>
    names.forEach((name) => void folded.send('up/release', name, { running: record().trial.release.number }));
  const canaries = () => {
    folded.wait(0);
    return record().trial.canaries;
  };
  return { folded, record, offer, confirm, canaries, status: () => folded.status().profiles.default };
}

test('a release widens once three quarters of its canaries have run it long enough', async () => {
  const { folded, offer, confirm, canaries, status } = await fleetOf({ canary: { share: 0.5, examples: 0 } });
  offer();
  confirm(canaries().slice(0, 2));
  folded.wait(100_000);
  expect(status().canary.reason).toBe('2 of 4 canaries run it');
  confirm(canaries().slice(2, 3));
  folded.wait(0);
  await folded.restart();
  folded.wait(59_000);
  expect(status()).toMatchObject({ release: 1, canary: { reason: '3 of 4 canaries run it, not yet for 60 s' } });
  folded.wait(1000);
  expect(status().release).toBe(2);
});

test('canaries that confirm and then go silent halt a release, and nobody else gets it', async () => {
  const { folded, offer, confirm, canaries, status } = await fleetOf({ canary: { share: 0.25 } });
  offer();
  const chosen = canaries();
  confirm(chosen);
  folded.wait(1000);
  for (const name of chosen) folded.send('up/presence', name, { online: false });
  folded.wait(0);
  folded.wait(299_000);
  expect(canaries()).toEqual(chosen);
  folded.wait(1000);
  expect(status()).toMatchObject({
    release: 3,
    paused: 'release 2 was rolled back: only 0 of 2 canaries run it after 300 s',
  });
});

test("a gateway's own downtime halts nothing", async () => {
  const { folded, offer, canaries, status } = await fleetOf({ canary: true });
  offer();
  canaries();
  folded.append({ type: 'brokerStart' });
  folded.wait(3_600_000);
  expect(status().canary.release).toBe(2);
});

test('a refusal halts at once, and later releases wait until an operator resumes', async () => {
  const { folded, offer, canaries, status } = await fleetOf({ canary: true });
  offer();
  const [canary] = canaries();
  folded.send('up/release', canary, { running: 1, refused: 'limits', offered: 2 });
  folded.wait(0);
  offer();
  folded.wait(1e6);
  expect(status()).toMatchObject({
    release: 3,
    waiting: 4,
    paused: `release 2 was rolled back: ${canary} refused it: limits`,
  });
  expect(folded.command({ command: 'resume' }).moves).toMatchObject([{ number: 4, stage: 'canary' }]);
});

test('canaries run the current release, give labels if any do, and differ from release to release', async () => {
  const { folded, offer, canaries, record } = await fleetOf({ canary: { share: 0.25 } });
  folded.send('samples', 'd5', blobVectors(1)[0]);
  const chosen = Array.from({ length: 30 }, () => {
    for (const name of NAMES.slice(1)) folded.send('up/release', name, { running: record().release.number });
    folded.send('up/release', 'd0', { running: null });
    offer();
    const names = canaries();
    folded.command({ command: 'approve' });
    return names;
  });
  expect(new Set(chosen.map(([first]) => first))).toEqual(new Set(['d5']));
  expect(new Set(chosen.flat())).toEqual(new Set(NAMES.slice(1)));
  expect(record().past).toHaveLength(20);
});

test('a trial takes a number above the personal releases that were made before it had canaries', async () => {
  const { folded, offer, canaries, record } = await fleetOf({ personal: true, canary: { devices: ['d0'] } });
  folded.send('up/hello', 'd0', { running: 1, personal: true });
  folded.send('samples', 'd0', blobVectors(1)[0]);
  folded.send('up/presence', 'd0', { online: false });
  offer();
  expect(canaries()).toEqual([]);
  const release = { number: 3, bytes: record().release.bytes };
  folded.append({ type: 'personalDecision', decision: { device: 'd0', base: 1, changedAt: 0, reason: '', release } });
  const due = () => releaseFor(folded.task.releases, folded.task.devices.get('d0')).number;
  expect(due()).toBe(3);
  folded.send('up/hello', 'd0', { running: 3, personal: true });
  expect([canaries(), due(), record().trial.release.origin]).toEqual([['d0'], 4, 2]);
});

test('rolling back twice goes further back, and never to a model that was rolled back', async () => {
  const { folded, offer, record } = await fleetOf({});
  offer();
  offer();
  const rollBack = () => folded.command({ command: 'rollback' }).error ?? record().release.origin;
  expect([rollBack(), rollBack(), rollBack()]).toEqual([2, 1, 'there is no earlier release to roll back to']);
  expect(folded.status().pending).toBe(0);
  folded.command({ command: 'resume' });
  expect(folded.status().pending).toBe(20);
});

test('a second approval of the same stage is refused, and the canaries keep their turn', async () => {
  const { folded, offer, status } = await fleetOf({ canary: true, approval: 'manual' });
  const approve = (stage, release?) => folded.command({ command: 'approve', release, stage });
  approve('waiting');
  offer();
  expect(approve('canary', 2).error).toMatch('release 2 waits for approval');
  expect(approve('waiting', 2).moves).toMatchObject([{ number: 2, stage: 'canary' }]);
  expect(approve('waiting', 2).error).toBe(
    'release 2 is not at the stage "waiting", so nothing was approved; release 2 is with the canaries; release 1 is on every device',
  );
  expect(approve('waiting').error).toMatch('no release is at the stage "waiting"');
  offer();
  expect(approve('waiting').error).toMatch('release 2 is still with the canaries');
  expect(status()).toMatchObject({ release: 1, canary: { release: 2 }, waiting: 3 });
  expect(approve('canary', 2).moves).toMatchObject([{ number: 2, stage: 'current' }]);
});

test('while a first release awaits approval the status says so, and devices without a model are not up to date', async () => {
  const { folded, record, status } = await fleetOf({ approval: 'manual' });
  folded.append({ type: 'decision', decision: { ...record().decision, reason: 'no real gain', release: null } });
  expect(status().reason).toBe(`release 1 awaits approval: ${record().waiting.reason}`);
  for (const name of NAMES.slice(1)) folded.send('up/hello', name, {});
  expect(folded.status().devices).toMatchObject({ online: 8, upToDate: 1, withoutModel: 7, behind: 0 });
});

test('a pin names the release that the fleet runs, and a roll-back returns to the model before', async () => {
  const { folded, offer, record, status } = await fleetOf({});
  offer();
  folded.command({ command: 'rollback' });
  folded.command({ command: 'pin', release: 2 });
  expect(status()).toMatchObject({ release: 4, paused: 'pinned to release 4, which has the model of release 2' });
  folded.command({ command: 'renumber', from: 10 });
  expect(status().paused).toBe('pinned to release 10, which has the model of release 2');
  folded.command({ command: 'resume' });
  offer();
  expect(reportReleases(folded.task, {}).filter((each) => each.rollsBackTo)).toMatchObject([
    { number: 11, rollsBackTo: 10 },
  ]);
  folded.command({ command: 'rollback' });
  expect([record().release.origin, status().paused]).toEqual([2, 'release 11 was rolled back: an operator said so']);
});

test("an operator's budget holds over a restart, within what the task allows", async () => {
  const { folded, status } = await fleetOf({ features: 4 });
  expect(folded.command({ command: 'budget', profile: 'watch', budget: null }).error).toBe(
    'there is no profile "watch": the task has default',
  );
  folded.command({ command: 'budget', budget: { features: 1 } });
  await folded.restart();
  expect(folded.status().pending).toBeGreaterThan(0);
  await folded.release();
  expect(status().features).toHaveLength(1);
});

test('whatever happens, a number names one model and no device is ever due a lower one than before', async () => {
  const { folded, record, offer, confirm } = await fleetOf({ canary: { share: 0.3, examples: 0, soakSeconds: 0 } });
  const recent = (back) => allOf(record())[back]?.number;
  const steps = [
    offer,
    offer,
    () => folded.wait(1000),
    () => folded.wait(400_000),
    () => record().trial && confirm(record().trial.canaries),
    () => NAMES.forEach((name) => void folded.send('up/release', name, { running: due.get(name) ?? 1 })),
    () => folded.command({ command: 'resume' }),
    () => folded.command({ command: 'renumber', from: 1 }),
    (back) => folded.command({ command: 'approve', release: recent(back) }),
    (back) => folded.command({ command: 'pin', release: recent(back) }),
    (back) => folded.command({ command: 'rollback', to: recent(back) }),
  ];
  const [due, origins] = [new Map(), new Map()];
  for (const [step, back] of fc.sample(fc.tuple(fc.constantFrom(...steps), fc.constantFrom(0, 1, 2, 5, 99)), {
    numRuns: 1500,
    seed: 1,
  })) {
    step(back);
    for (const name of NAMES) {
      const { number, bytes, origin } = releaseFor(folded.task.releases, folded.task.devices.get(name));
      if (number === due.get(name)) continue;
      expect(number).toBeGreaterThan(due.get(name) ?? 0);
      expect([decodeModel(bytes).envelope.number, origin]).toEqual([number, origins.get(number) ?? origin]);
      due.set(name, number);
      origins.set(number, origin);
    }
  }
  expect(origins.size).toBeGreaterThan(200);
});
