import { expect, test } from 'vitest';
import { concerns } from '../../src/dashboard/concerns.ts';
import { launch } from '../support/browser.ts';
import { showView } from '../support/dashboard.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { SIZE, vectorRuns } from '../support/mistakes.ts';

const VIEWS = ['Learning', 'Model', 'Fleet', 'Teach'];

test('slips are shown and mended in any view, a release has one score, and a worse size asks first', async (context) => {
  const open = await launch(context);
  const gateway = await openGateway({ t: { vector: { size: SIZE }, releases: { intervalSeconds: 0 } } });
  const peer = await connectPeer(gateway.addresses.mqtt, 't');
  let learned = 0;
  async function teach(runs, factor = 1) {
    const sent = runs.flatMap(({ device, label, windows }) =>
      windows.map(({ values }) =>
        peer.send(`samples/${device}`, { label, features: [...values].map((it) => factor * it) }),
      ),
    );
    learned += (await Promise.all(sent)).length;
    await peer.settled({ learned });
  }
  await teach(vectorRuns('a', 1, 1, ['idle', 'pumping']));
  const { page, button, expectClean } = await open(gateway.dashboard);
  const [dialog, warnings] = [page.getByRole('dialog'), page.getByRole('region', { name: 'Warnings' })];
  const confirm = (name) => dialog.getByRole('button', { name }).click();
  await showView(page, 'Model');
  await page.getByText('measured at 24 examples').waitFor();

  await teach(['a', 'b', 'c', 'd'].flatMap((device) => vectorRuns(device, 3, 2)));
  const sizes = await fetch(`${gateway.addresses.http}/api/tasks/t/profiles/default/sizes`, {
    headers: { authorization: `Bearer ${gateway.operatorToken}` },
  });
  expect((await sizes.json()).learned).not.toBe(24);
  const renamed = (label, name) => vectorRuns('a', 1, 3, [label]).map((run) => ({ ...run, label: name }));
  await teach([...renamed('idle', 'Idle'), ...renamed('dry', 'DRY')]);
  await teach(vectorRuns('loud', 1, 4), 1000);
  await peer.send('labels/a', { label: 'dry', from: 1, to: 2 });
  for (const name of VIEWS) {
    await showView(page, name);
    for (const cure of ['Merge into idle', 'Forget the device']) await button(cure).waitFor();
  }
  await showView(page, 'Fleet');
  await page.getByRole('row', { name: /^loud/ }).getByText('outlier-device').waitFor();
  await page.getByRole('table', { name: 'Unused messages' }).getByText('label-unmatched').waitFor();

  const inFleet = page.getByRole('row', { name: /^\d+ current/ }).getByText(/%$/);
  const scoreNow = () => `${(100 * peer.status().profiles.default.score).toFixed(1)}%`;
  await expect.poll(async () => (await inFleet.textContent()) === scoreNow()).toBe(true);
  const score = scoreNow();
  await showView(page, 'Learning');
  await page.getByRole('heading', { name: `has a mean recall of ${score}` }).waitFor();
  const recalls = (await page.locator('.matrix .margin').allTextContents()).map(Number.parseFloat);
  expect(recalls.reduce((sum, each) => sum + each) / 4).toBeCloseTo(Number.parseFloat(score), 0);

  await button('Merge into idle').click();
  await confirm('Merge into idle');
  await button('Forget the device').click();
  await confirm('Forget the device');
  await warnings.locator('.warning', { hasText: 'DRY' }).getByText('Let it in', { exact: true }).click();
  await confirm('Let it in');
  await peer.settled({ profiles: { default: { classes: ['idle', 'pumping', 'cavitating', 'dry', 'DRY'] } } });
  await expect.poll(() => warnings.getByRole('button').count()).toBe(0);

  await showView(page, 'Model');
  await page.getByRole('radio', { name: /^1 feature/ }).check();
  await button('Use 1 feature').dblclick();
  await dialog.getByText(/Its mean recall is .*%, against .*% for release/).waitFor();
  expect(peer.status().profiles.default.features.length).toBeGreaterThan(1);
  await confirm('Use it anyway');
  await page.getByText(/Release \d+ is out, with 1 feature/).waitFor();
  expectClean();
});

test('a warning of an unknown code shows somewhere, whatever it names', () => {
  for (const about of [{}, { device: 'd' }, { class: 'c' }, { profile: 'default' }, { profile: 'other' }]) {
    const warning = { code: 'new', message: '', count: 1, ...about };
    expect(VIEWS.some((view) => concerns(warning, view.toLowerCase(), 'default'))).toBe(true);
  }
});
