import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launch } from '../support/browser.ts';
import { MARKUP, watching } from '../support/dashboard.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { GESTURE_SIGNAL, gestureFrames } from '../support/gestures.ts';

const VIEWS = ['Learning', 'Model', 'Fleet', 'Teach'];

test('an operator labels a span, changes the budget, rolls back and downloads', async (context) => {
  const { page, button, view, peer, send, released, expectClean } = await watching(context);
  await send('tap', 30);
  await peer.settled({ accepted: 45 });
  await view('Teach');
  // The chart shows the latest 30 seconds, so the taps fill its right half.
  const { x, y, width } = await page.locator('.surface').boundingBox();
  await page.mouse.move(x + 0.55 * width, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + 0.98 * width, y + 30, { steps: 3 });
  await page.mouse.up();
  await page.getByLabel('A new class').fill('tap');
  await button('Label').click();
  await expect.poll(() => released().classes).toEqual(['wave', MARKUP, 'tap']);
  // The windows from 32 s to 43.5 s.
  expect((await peer.settled({ learned: 28 })).classes.tap).toBe(8);
  const before = released();

  await view('Model');
  await page.getByRole('radio', { name: /^1 feature/ }).check();
  await button('Use 1 feature').click();
  await expect.poll(() => released().release.number).toBeGreaterThan(before.release.number);
  expect(released().features).toHaveLength(1);
  const { number } = released().release;

  await view('Fleet');
  await page.getByRole('heading', { name: `Release ${number}`, exact: true }).waitFor();
  await button('Roll back').click();
  await page.getByRole('dialog').getByRole('button', { name: 'Roll back' }).click();
  await expect.poll(() => released().release.number).toBe(number + 1);
  expect(released().features).toEqual(before.features);
  await page.getByText('Automatic releases are paused').waitFor();

  const saved = page.waitForEvent('download');
  await button(`Download the model of release ${number + 1}`).click();
  expect(readFileSync(await (await saved).path())).toEqual(peer.raw('models/default').at(-1));
  expectClean();
});

test('names that hold markup stay text in every view, and a narrow screen never scrolls sideways', async (context) => {
  const { page, view, peer, expectClean } = await watching(
    context,
    {},
    { viewport: { width: 360, height: 700 }, colorScheme: 'dark' },
  );
  const device = '<b id=bold>';
  await peer.send(`samples/${device}`, gestureFrames('wave')[0]);
  await peer.send('up/d/release', { running: null, refused: MARKUP });
  for (const name of VIEWS) {
    await view(name);
    await page
      .getByRole('region', {
        name: { Learning: 'Confusion', Model: 'metric', Fleet: 'Devices', Teach: 'Classes' }[name],
      })
      .last()
      .locator('bdi', { hasText: MARKUP })
      .first()
      .waitFor();
    if (name === 'Fleet') await page.getByRole('cell', { name: device, exact: true }).waitFor();
    expect(await page.locator('main img, #bold').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
  expectClean();
});

test('a keyboard is enough to label a span and to rename a class', async (context) => {
  const { page, button, peer, send, released } = await watching(context);
  await send('wave', 30);
  await peer.settled({ accepted: 45 });
  async function tabTo(target, key = 'Enter') {
    await target.waitFor();
    const hasFocus = () => target.evaluate((it) => it === document.activeElement);
    for (let presses = 0; presses < 60 && !(await hasFocus()); presses++) await page.keyboard.press('Tab');
    expect(await hasFocus()).toBe(true);
    await page.keyboard.press(key);
  }
  await tabTo(page.getByRole('link', { name: 'Teach', exact: true }));
  await tabTo(button('Select without dragging'));
  await tabTo(page.getByRole('slider', { name: 'To' }), 'ArrowLeft');
  await tabTo(button('wave'));
  await peer.settled({ classes: { wave: 16 } });

  await tabTo(button('Rename wave'));
  await page.locator('dialog input:focus').waitFor();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.type('hello\n');
  await expect.poll(() => released().classes).toContain('hello');
});

test('forms refuse a name in plain words, and dialogs say that one class makes no release', async (context) => {
  const { page, button, view, peer, released, expectClean } = await watching(context);
  const dialog = page.getByRole('dialog');
  const refused = {
    '  ': 'Type a name for the class.',
    ['é'.repeat(60)]: 'That name is too long',
    'a\tb': 'cannot hold tabs',
  };
  await view('Teach');
  await button('Select without dragging').click();
  for (const [name, reason] of Object.entries(refused)) {
    await page.getByLabel('A new class').fill(name);
    await button('Label').click();
    await page.getByRole('status').getByText(reason).waitFor();
  }
  await page.getByRole('slider', { name: 'From' }).press('End');
  await button('wave').click();
  await page.getByRole('status').getByText('The selection is empty').waitFor();

  await button('Rename wave').click();
  for (const [name, reason] of Object.entries({ ...refused, wave: 'That is its name already.' })) {
    await dialog.getByLabel('New name').fill(name);
    await page.keyboard.press('Enter');
    await dialog.getByRole('alert').getByText(reason).waitFor();
  }
  const truth = 'Devices keep their last model, which still predicts wave, until there are two classes again.';
  for (const verb of ['Merge', 'Delete']) {
    await page.keyboard.press('Escape');
    await button(`${verb} wave`).click();
    await dialog.getByText(truth).waitFor();
  }
  await button('Delete').click();
  await page.getByRole('status').getByText(`Deleted. ${truth}`).waitFor();
  await peer.settled({ profiles: { default: { reason: expect.stringContaining('two classes') } } });
  expect(released().classes).toContain('wave');
  expectClean();
});

test('a mixture shows its mixing matrix, and a large fleet comes in pages', async (context) => {
  const learner = { kind: 'mixture', dissimilarities: ['euclidean', 'sobolev'] };
  const { page, button, view, peer, expectClean } = await watching(context, { learner });
  await Promise.all(Array.from({ length: 5000 }, (_, at) => peer.send(`up/pump-${at}/hello`, {})));
  await view('Fleet');
  await page.getByRole('heading', { name: '5,000 devices are online' }).waitFor();
  await button('Next').click();
  await page.getByText('21–40 of 5,001').waitFor();
  await page.getByLabel('Find a device').fill('p-4999');
  await expect
    .poll(() => page.getByRole('table', { name: 'Devices' }).getByRole('rowheader').allTextContents())
    .toEqual(['pump-4999']);
  await view('Model');
  await page.getByRole('table', { name: 'Mixing matrix' }).waitFor();
  expectClean();
});

test('without the token there is only a way to sign in, and an empty task says what to do', async (context) => {
  const open = await launch(context);
  const gateway = await openGateway({ t: { signal: GESTURE_SIGNAL } });
  const { page, button, expectClean } = await open(gateway.addresses.http);
  await page.getByLabel('Token').fill(gateway.operatorToken);
  await button('Sign in').click();
  await page.getByRole('heading', { name: 'No sensor has sent anything.' }).waitFor();
  expectClean();

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await page.getByLabel('Token').fill('пароль');
  await button('Sign in').click();
  await page.getByRole('alert').getByText('The gateway did not accept that token.').waitFor();
  await page.getByLabel('Token').fill(gateway.operatorToken);
  await button('Sign in').click();

  await (await connectPeer(gateway.addresses.mqtt, 't')).send('samples/d', gestureFrames('wave')[0]);
  await page.getByRole('heading', { name: 'none has a label' }).waitFor();
  await gateway.close();
  await page.getByRole('alert').getByText('The gateway does not answer').waitFor();
});

test.for(['', 'phone'])('the page /%s weighs under 200 kB as it is sent', async (path) => {
  const { http } = (await openGateway({ t: { signal: GESTURE_SIGNAL } })).addresses;
  const names = [...(await (await fetch(`${http}/${path}`)).text()).matchAll(/(?:src|href)="(.+?)"/g)].map(
    ([, name]) => name,
  );
  const responses = await Promise.all([path, ...names].map((name) => fetch(`${http}/${name}`)));
  expect(responses.map(({ headers }) => headers.get('content-encoding'))).toEqual(Array(4).fill('gzip'));
  const bytes = responses.reduce((sum, { headers }) => sum + Number(headers.get('content-length') ?? Infinity), 0);
  expect(bytes).toBeLessThan(200_000);
});
