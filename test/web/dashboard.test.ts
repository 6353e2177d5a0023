import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { launch } from '../support/browser.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { GESTURE_SIGNAL, gestureFrames } from '../support/gestures.ts';

const MARKUP = '<img src=x onerror="document.title=1">';
const VIEWS = ['Learning', 'Model', 'Fleet', 'Teach'];

/** A task that knows two gestures, one of them named with markup, and an operator who has it open. */
async function watching(context, task = {}, options = {}) {
  const open = await launch(context);
  const gateway = await openGateway({ t: { signal: GESTURE_SIGNAL, releases: { intervalSeconds: 0 }, ...task } });
  const peer = await connectPeer(gateway.addresses.mqtt, 't');
  const send = (gesture, fromSecond, label) =>
    Promise.all(
      gestureFrames(gesture, { fromSecond, seconds: 15 }).map((frame) => peer.send('samples/d', { ...frame, label })),
    );
  await send('wave', 0, 'wave');
  await send('shake', 15, MARKUP);
  await peer.settled({ learned: 20, profiles: { default: { classes: ['wave', MARKUP] } } });
  const tab = await open(gateway.dashboard, options);
  const view = (name) => tab.page.getByRole('navigation', { name: 'Views' }).getByText(name).click();
  return { ...tab, peer, send, view, released: () => loadModel(peer.raw('models/default').at(-1)) };
}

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
