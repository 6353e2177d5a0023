import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { fromBufferPromise } from 'yauzl';
import { resolveConfig } from '../../src/gateway/config/config.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { blobVectors } from '../support/gestures.ts';
import { apiOf } from '../support/rollouts.ts';

const AWKWARD = 'b"} 1 \\ {x="';

async function taught() {
  const gateway = await openGateway({ t: { vector: { size: 4 } } });
  const peer = await connectPeer(gateway.addresses.mqtt, 't');
  await Promise.all(blobVectors(20, ['a', AWKWARD]).map((vector) => peer.send('samples/d', vector)));
  await peer.send('samples/d', 'nonsense');
  await peer.settled({ learned: 20, rejected: 1, releases: { default: 1 } });
  return { api: apiOf(gateway), peer };
}

test('the API gives the status, the model that devices get, and its C sources', async () => {
  const { api, peer } = await taught();
  expect((await (await api('/api/status')).json()).tasks).toEqual({ t: peer.status() });
  const model = await api('/api/tasks/t/releases/1/model');
  expect(Buffer.from(await model.arrayBuffer())).toEqual(peer.raw('models/default')[0]);

  const zip = await fromBufferPromise(Buffer.from(await (await api('/api/tasks/t/releases/1/c')).arrayBuffer()));
  const names = [];
  for await (const { fileName } of zip.eachEntry()) names.push(fileName);
  expect(names).toEqual(expect.arrayContaining(['whittle/whittle.h', 'whittle/whittle_first_boot.c']));
});

test('devices come in pages, by name and by state', async () => {
  const { api, peer } = await taught();
  for (const number of [10, 9, 11]) await peer.send(`up/pump-${number}/hello`, { running: 1 });
  await peer.send('up/pump-11/release', { running: null, refused: 'signature', offered: 1 });
  await peer.settled({ devices: { online: 3, behind: 1 } });
  const page = async (query) => (await api(`/api/tasks/t/devices?${query}`)).json();
  expect(await page('search=PUMP&limit=2')).toMatchObject({
    total: 3,
    devices: [{ name: 'pump-9' }, { name: 'pump-10' }],
  });
  expect((await page('only=refusing')).devices).toMatchObject([{ name: 'pump-11', due: 1, refusal: 'signature' }]);
  expect((await page('limit=1')).devices).toMatchObject([{ name: 'd', online: null }]);
});

test('metrics count what happened, and keep a class name as text', async () => {
  const { api } = await taught();
  expect((await (await api('/metrics')).text()).split('\n')).toEqual(
    expect.arrayContaining([
      'whittle_messages_total{task="t",outcome="accepted"} 20',
      'whittle_refusals_total{task="t",reason="encoding"} 1',
      'whittle_examples{task="t",class="b\\"} 1 \\\\ {x=\\""} 10',
      'whittle_release{task="t",profile="default"} 1',
      'whittle_broker_up 1',
    ]),
  );
});

test('a bad request is told why, and changes nothing', async () => {
  const { api, peer } = await taught();
  const before = peer.status();
  for (const [path, body, status, error] of [
    ['/api/tasks/u', undefined, 404, 'there is no task "u", only t'],
    ['/api/tasks/t/releases/9/model', undefined, 404, 'no release "9"'],
    ['/api/tasks/t/devices?limit=1001', undefined, 400, 'limit: '],
    ['/api/tasks/t/commands', '{', 400, 'not valid JSON'],
    ['/api/tasks/t/commands', { command: 'pin', relase: 4 }, 400, 'relase'],
    ['/api/tasks/t/commands', { command: 'pin', release: 4 }, 400, 'keeps no release 4, only 1'],
    ['/api/tasks/t/commands', { command: 'rollback' }, 400, 'no earlier release'],
    ['/api/tasks/t/commands', ' '.repeat(70_000), 413, 'at most 65536 bytes'],
  ]) {
    const response = await api(path, body);
    expect([response.status, (await response.json()).error]).toEqual([status, expect.stringContaining(error)]);
  }
  expect(await (await api('/api/tasks/t')).json()).toEqual(before);
});

test('init writes a configuration that works with or without its commented settings, and overwrites nothing', async () => {
  const file = join(scratchFolder(), '100% mine.yaml');
  expect(await whittle('init', file)).toMatchObject({ code: 0 });
  const text = readFileSync(file, 'utf8');
  expect(resolveConfig(parse(text)).tasks).toHaveLength(1);
  const { tasks } = resolveConfig(parse(text.replace(/# (?= *\w+:( |$))/gm, '')));
  expect(tasks.map(({ profiles }) => profiles.map(({ rollout }) => rollout.approval))).toEqual([
    ['manual', 'automatic'],
    ['automatic'],
  ]);
  expect((await whittle('init', file)).stderr).toContain('exists already');
  expect((await whittle('init', file, '--systemd')).stdout).toMatch(
    /^ExecStart=\/.* serve --config "\/.*100%% mine.yaml" --state/m,
  );
});
