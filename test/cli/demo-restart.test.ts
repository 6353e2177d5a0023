import mqtt from 'mqtt';
import { expect, test } from 'vitest';
import { SOURCES } from '../../simulator/sources.ts';
import { claimFolder } from '../../src/cli/demo/folder.ts';
import { start } from '../simulator/running.ts';
import { scratchFolder } from '../support/command.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';

async function startDemo(folder: string) {
  const demo = start('demo', '--state', folder);
  await expect.poll(demo.stdout).toContain(`kept in ${folder}. Delete that folder to start afresh`);
  const [, broker, url, token] = demo.stdout().match(/broker (\S+)\nDashboard: (\S+)\/#token=(\S+)/);
  async function api(path: string, body?: object) {
    const headers = { authorization: `Bearer ${token}` };
    return (await fetch(url + path, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) })).json();
  }
  return { ...demo, broker, url, api };
}

const frame = (label: string) => ({
  t: 1767225600000,
  rate: 50,
  label,
  channels: Object.fromEntries(
    ['ax', 'ay', 'az', 'gx', 'gy', 'gz'].map((name) => [name, Array.from({ length: 256 }, (_, at) => Math.sin(at))]),
  ),
});

test('a pairing and what it taught outlast the demo, whose fleet starts from nothing again', async () => {
  const folder = scratchFolder();
  const first = await startDemo(folder);
  const invitation = await first.api('/api/tasks/gestures/pairings', {});
  const phone = await first.api('/pair', { secret: invitation.url.split('#')[1] });
  const connect = () =>
    mqtt.connectAsync(first.url.replace('http', 'ws'), { username: phone.device, password: phone.secret }, false);
  const client = await connect();
  await client.publishAsync(`whittle/gestures/samples/${phone.device}`, JSON.stringify(frame('wave')), { qos: 1 });
  await client.endAsync();
  await expect.poll(async () => (await first.api('/api/tasks/gestures')).learned).toBeGreaterThan(0);
  const { learned } = await first.api('/api/tasks/gestures');
  await expect.poll(first.stdout).toMatch(/release 1: /);
  expect(await first.interrupt('SIGHUP')).toBe(0);
  expect(first.stderr()).toContain('The demo has saved and ended on SIGHUP');

  const second = await startDemo(folder);
  expect([second.url, second.broker]).toEqual([first.url, first.broker]);
  expect(await second.api('/api/status')).toMatchObject({
    publicKey: phone.publicKey,
    tasks: { gestures: { learned } },
  });
  await (await connect()).endAsync();
  expect((await second.api('/api/reload', {})).error).toContain('no configuration file');
  await expect.poll(second.stdout).toMatch(/release 1: /);
  expect(await second.interrupt()).toBe(0);
});

test("what a user's device taught the fleet's task stays, and another gateway's folder is refused", async () => {
  const [own, other] = [scratchFolder(), scratchFolder()];
  const tasks = { har: { signal: SOURCES.body.signal } };
  await claimFolder(own, ['har']);
  const gateway = await openGateway(tasks, { state: own });
  const peer = await connectPeer(gateway.addresses.mqtt, 'har');
  await Promise.all([peer.send('samples/simulated01', frame('walking')), peer.send('samples/mine', frame('wave'))]);
  await peer.settled({ accepted: 2 });
  await gateway.close();

  await claimFolder(own, ['har']);
  const again = await connectPeer((await openGateway(tasks, { state: own })).addresses.mqtt, 'har');
  expect(Object.keys((await again.settled({ online: true })).classes)).toEqual(['wave']);

  await (await openGateway(tasks, { state: other })).close();
  await expect(claimFolder(other, ['har'])).rejects.toThrow("holds another gateway's state");
});
