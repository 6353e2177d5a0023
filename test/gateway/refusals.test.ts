import { expect, test } from 'vitest';
import { refusalWarnings } from '../../src/gateway/service/refusal-warnings.ts';
import { PLACE_HELD_MS, REFUSED_MAX, Refusals } from '../../src/pipeline/ingest/refusals.ts';
import { openGuarded, visit } from '../support/access.ts';
import { openGateway } from '../support/gateway.ts';
import { apiOf } from '../support/rollouts.ts';

const tasks = { t: { vector: { size: 4 } } };
const refusal = (device: string, more = {}) => ({
  device,
  atMs: 1,
  reason: 'r',
  error: 'e',
  count: 1,
  by: 'broker',
  isKnown: false,
  ...more,
});

test('each device that is refused appears with its reason and count, also after a restart, and no secret does', async () => {
  const { gateway, state, secrets, url, as, log } = await openGuarded(tasks, {
    pump: 'device',
    fan: 'device',
    noisy: 'device',
  });
  const ask = async (of, path: string) => (await apiOf(of)(`/api/tasks/t${path}`)).json();
  const [pump, noisy] = [await as('pump'), await as('noisy')];
  for (const name of [secrets.pump, 'pmup']) await pump.send(`whittle/t/samples/${name}`, '{}');
  const logins = [
    ['fan', secrets.pump],
    ['fna', secrets.fan],
    [secrets.fan.slice(1), 'fan'],
  ];
  for (const [username, password] of logins) await expect(visit(url, { username, password })).rejects.toThrow();
  await Promise.all(Array.from({ length: 200 }, () => noisy.send('whittle/t/samples/noisy', '{"features":[1]}')));

  const rows = async (of) =>
    (await ask(of, '/refusals')).map(({ device, by, reason, count }) => `${device} ${by} ${reason} ${count}`).sort();
  const expected = [
    '(unnamed) broker password 1',
    'fan broker password 1',
    'fna broker password 1',
    'noisy gateway length 200',
    'pump broker forbidden 2',
  ];
  await expect.poll(() => rows(gateway)).toEqual(expected);
  const { warnings } = await ask(gateway, '');
  expect(warnings).toMatchObject([
    { code: 'turned-away', message: expect.stringContaining('(unnamed)') },
    { code: 'turned-away', device: 'fan', message: expect.stringContaining('its secret is wrong') },
    { code: 'turned-away', device: 'fna', message: expect.stringContaining('no credential has its user name') },
    { code: 'turned-away', device: 'pump', message: expect.stringContaining('"whittle/t/samples/pmup"') },
    { code: 'refused-messages', count: 200 },
  ]);
  const shown = JSON.stringify([warnings, await ask(gateway, '/refusals'), log]);
  for (const secret of Object.values(secrets)) expect(shown).not.toContain(secret.slice(8, 24));

  await gateway.close();
  const again = await openGateway(tasks, { state });
  expect(await rows(again)).toEqual(expected);
  expect(await ask(again, '/refusals?search=PMUP')).toMatchObject([{ device: 'pump', address: '127.0.0.1' }]);
});

test('a flood of names pushes nobody out, and leaves room for other addresses and for known devices', () => {
  const refusals = new Refusals([refusal('early')]);
  const countOf = (name: string) => refusals.all().find(({ device }) => device === name)?.count;
  for (let at = 0; at < 1000; at++) refusals.note(refusal(`a${at}`, { address: 'flood' }));
  refusals.note(refusal('late', { address: 'elsewhere' }));
  expect(['early', 'late', '(others)'].map(countOf)).toEqual([1, 1, 1000 - REFUSED_MAX.ofAddress]);
  for (let at = 0; at < 1000; at++) refusals.note(refusal(`b${at}`));
  refusals.note(refusal('known', { isKnown: true }));
  expect([countOf('early'), countOf('known'), refusals.all().length]).toEqual([1, 1, REFUSED_MAX.strangers + 2]);
  refusals.note(refusal('next', { atMs: 1 + PLACE_HELD_MS }));
  expect(['early', 'next'].map(countOf)).toEqual([undefined, 1]);
});

test('the warning goes soon after the device gets through, or after ten minutes of silence', () => {
  const countAt = (nowMs: number, heardAtMs: number) =>
    refusalWarnings([refusal('d')], new Map([['d', { heardAtMs }]]), nowMs).length;
  expect([countAt(2000, 1000), countAt(6000, 1000), countAt(590_000, 0), countAt(610_000, 0)]).toEqual([1, 0, 1, 0]);
});
