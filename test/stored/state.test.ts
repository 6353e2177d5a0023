// What a released gateway left when it was killed: a checkpoint, and a log that goes on beyond it.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, whittle } from '../support/command.ts';
import { connectPeer, serve } from '../support/gateway.ts';
import { startNats } from './nats.ts';
import { askerOf, expectToCarryOn, reportOn } from './reports.ts';
import { fixture, readJson, unpack } from './support.ts';

const single = readJson('95b56a9/state.json');
const cluster = readJson('95b56a9/cluster.json');

async function expectReports(ask, reports) {
  for (const [task, report] of Object.entries(reports)) {
    await expect.poll(() => reportOn(ask, task)).toMatchObject(report);
    expect((await reportOn(ask, task))?.status.classes).toEqual(report.status.classes);
  }
}

async function expectAllToCarryOn(url: string, carryOn) {
  await Promise.all(Object.entries(carryOn).map(([task, sequel]) => expectToCarryOn(url, task, sequel)));
}

async function expectPersonalRelease(url: string, { personal }) {
  const peer = await connectPeer(url, 'blobs');
  await peer.send('up/wearer/hello', { personal: true });
  await expect.poll(() => peer.raw('down/wearer/model').at(-1)?.toString('base64')).toBe(personal);
}

test.for([
  ['state folder', single],
  ['cluster', cluster],
])('the checkpoint of the %s alone would not give what is expected of it', ([, { checkpoint, reports }]) => {
  for (const task of ['gestures', 'blobs'])
    expect(reports[task].status.learned).toBeGreaterThan(checkpoint[task].learned);
  expect(checkpoint.gestures.classes).toHaveProperty('shaek');
  expect(reports.gestures.status.classes).toHaveProperty('shake');
});

test('a released state folder opens whole, also after another kill, and its devices carry on', async (context) => {
  const state = await unpack(context, '95b56a9/state.tar.gz');
  const first = await serve(single.tasks, state);
  await expectReports(askerOf(first, state), single.reports);
  await first.stop('SIGKILL');

  const second = await serve(single.tasks, state);
  await expectReports(askerOf(second, state), single.reports);
  await expectPersonalRelease(second.url, single);
  await expectAllToCarryOn(second.url, single.carryOn);
});

test('its backup restores whole, with the models under new numbers', async () => {
  const state = join(scratchFolder(), 'state');
  const restored = await whittle('restore', fixture('95b56a9/state.backup'), '--state', state, '--number-from', '1000');
  expect(restored).toMatchObject({ code: 0, stderr: '' });
  const gateway = await serve(single.tasks, state);
  await expectReports(askerOf(gateway, state), single.restored);
  await expectAllToCarryOn(gateway.url, single.carryOn);
});

test("a worker with an empty folder takes over a released cluster's learners and partitions", async (context) => {
  const { nats, mqtt } = await startNats(context, await unpack(context, '95b56a9/cluster.tar.gz'));
  const state = scratchFolder();
  const worker = await serve(cluster.tasks, state, '--nats', nats);
  await expectReports(askerOf(worker, state), cluster.reports);
  await expectPersonalRelease(mqtt, cluster);
  await expectAllToCarryOn(mqtt, cluster.carryOn);
});
