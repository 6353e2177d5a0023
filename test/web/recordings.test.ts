import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MARKUP, watching } from '../support/dashboard.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';
import { blobVectors, GESTURE_SIGNAL, gestureFrames } from '../support/gestures.ts';

/** The Teach view, of a device that sent 15 s of wave and then 15 s of another class. */
async function teaching(context, task = {}, options = {}) {
  const tab = await watching(context, task, options);
  const { page } = tab;
  await tab.view('Teach');
  const panel = page.getByRole('region', { name: 'Recordings' });
  const entries = panel.getByRole('list', { name: 'Recordings' }).getByRole('button');
  const plot = panel.getByRole('application');
  return {
    ...tab,
    panel,
    entries,
    plot,
    press: (name) => panel.getByRole('button', { name, exact: true }).click(),
    said: (text) => page.getByRole('status').getByText(text).waitFor(),
    showing: (length) => panel.getByText(`Showing ${length}`).waitFor(),
    ticks: () => panel.locator('svg > g:first-child text').allTextContents(),
    handle: (name) => panel.getByRole('slider', { name }),
    /** A place on the plot, by its share of the width. */
    async at(share): Promise<[number, number]> {
      await plot.scrollIntoViewIfNeeded();
      const { x, y, width, height } = await plot.boundingBox();
      return [x + share * width, y + height / 2];
    },
  };
}

async function drag({ mouse }, from: [number, number], to: [number, number]) {
  await mouse.move(...from);
  await mouse.down();
  await mouse.move(...to, { steps: 2 });
  await mouse.up();
}

test('a recording from before a restart is found, relabelled, trimmed, exported and deleted', async (context) => {
  const { page, panel, entries, peer, press, said, handle, at, expectClean } = await teaching(context);
  // The device's time starts again, as a phone's does when its page is reloaded.
  for (const frame of gestureFrames('wave'))
    await peer.send('samples/d', { ...frame, boot: 2, seq: frame.t / 1000, label: 'wave' });
  await peer.send('samples/e', gestureFrames('tap')[0]);
  await peer.settled({ classes: { wave: 16, [MARKUP]: 10 } });
  await panel.getByRole('button', { name: 'wave 2 recordings · 25 s' }).waitFor();
  await panel.getByRole('button', { name: 'No label 1 recording' }).click();
  await expect.poll(() => entries.allTextContents()).toEqual([expect.stringMatching(/^No label 1 s e /)]);
  await panel.getByRole('button', { name: 'All classes' }).click();
  await panel.getByLabel('Recorded by').selectOption('d');

  await entries.filter({ hasText: MARKUP }).click();
  await panel.getByLabel('A new class').fill('shake');
  await press('Label');
  await said('Labelled as shake: 10 examples added, 10 examples removed.');
  await entries.filter({ hasText: /^shake 15 s.* 10 examples$/ }).waitFor();

  // The plot has an eighth of the recording's length on each side of it.
  await drag(page, await at(0.9), await at(0.5));
  await handle('Start').press('PageUp');
  await press('Trim to the selection');
  await said(/^Trimmed by 9\.\d+ s: 8 examples removed/);
  await peer.settled({ classes: { wave: 16, shake: 2 } });

  const saved = page.waitForEvent('download');
  await press('Export these');
  expect((await saved).suggestedFilename()).toBe('t-recordings.zip');
  expect(readFileSync(await (await saved).path(), 'latin1')).toMatch(/^PK.*\.csv/s);

  await entries.filter({ hasText: 'wave 15 s' }).click();
  await press('Delete samples…');
  await page.getByRole('dialog', { name: 'Delete 15 s of samples?' }).getByRole('button', { name: 'Delete' }).click();
  await said('The samples are deleted, and 10 examples with them.');
  await expect.poll(() => entries.count()).toBe(2);
  await peer.settled({ classes: { wave: 6, shake: 2 } });
  expect(await page.locator('main img').count()).toBe(0);
  expectClean();
});

test('a label that teaches nothing says why, and what it took away', async (context) => {
  const { page, panel, entries, peer, press, said, at, expectClean } = await teaching(context);
  await entries.filter({ hasText: 'wave' }).click();
  await press('wave');
  await said('No example added, none removed. It was wave already.');

  await page.keyboard.down('Shift');
  await drag(page, await at(0.5), await at(0.55));
  await page.keyboard.up('Shift');
  await panel.getByText('shorter than a window of 2.56 s').waitFor();
  await press(MARKUP);
  await said(
    /^No example added, 3 examples removed\. The selection of 0\.9\d s is shorter than a window, which lasts 2\.56 s/,
  );
  await peer.settled({ classes: { wave: 7, [MARKUP]: 10 } });
  await press('Remove its label');
  await said('It has no label now: no example was removed.');
  await press('wave');
  await said('Labelled as wave: 3 examples added, none removed.');
  expectClean();
});

test('the plot goes from a day to a second by keyboard, mouse and touch', async (context) => {
  const options = { hasTouch: true, viewport: { width: 360, height: 700 } };
  const { page, entries, plot, press, showing, ticks, at, expectClean } = await teaching(context, {}, options);
  await entries.filter({ hasText: 'wave' }).click();
  for (let presses = 0; presses < 13; presses++) await plot.press('-');
  await showing('24 h');
  await page.mouse.move(...(await at(0.5)));
  await page.mouse.wheel(0, -20_000);
  await showing('1 s');

  await press('Selection');
  await showing('18.8 s');
  const first = await ticks();
  await drag(page, await at(0.8), await at(0.2));
  await expect.poll(ticks).not.toEqual(first);
  await press('Selection');
  for (const key of ['ArrowRight', 'ArrowRight']) await plot.press(key);
  await expect.poll(ticks).not.toEqual(first);

  await press('Selection');
  const input = await page.context().newCDPSession(page);
  async function touch(type, ...shares) {
    const touchPoints = (await Promise.all(shares.map(at))).map(([x, y], id) => ({ x, y, id }));
    await input.send('Input.dispatchTouchEvent', { type, touchPoints });
  }
  await touch('touchStart', 0.4, 0.6);
  await touch('touchMove', 0.2, 0.8);
  await touch('touchEnd');
  await showing('6.25 s');
  const pinched = await ticks();
  await touch('touchStart', 0.8);
  await touch('touchMove', 0.2);
  await touch('touchEnd');
  await expect.poll(ticks).not.toEqual(pinched);
  await press('Selection');
  await touch('touchStart', 0.9);
  await touch('touchMove', 0.5);
  await touch('touchEnd');
  await page.getByText(/^These 7\.\d+ s are/).waitFor();
  expect(await ticks()).toEqual(first);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  expectClean();
});

test('a task says that old recordings give way or that it keeps none, and vectors are plotted too', async (context) => {
  const { page, panel, entries, send } = await teaching(context, { recordings: { megabytes: 0.01 } });
  for (const second of [30, 45, 60]) await send('wave', second, 'wave');
  await panel.getByText('have given way to newer ones').waitFor();
  await panel.getByText('Raise "recordings.megabytes"').waitFor();

  const gateway = await openGateway({ t: { signal: GESTURE_SIGNAL, recordings: false }, v: { vector: { size: 4 } } });
  await page.goto(gateway.dashboard);
  await page.getByRole('link', { name: 'Teach', exact: true }).click();
  await panel.getByText('This task keeps no recordings').waitFor();

  const peer = await connectPeer(gateway.addresses.mqtt, 'v');
  await Promise.all(blobVectors(5, ['a']).map((vector, at) => peer.send('samples/d', { ...vector, t: 1000 * at })));
  await page.getByRole('link', { name: 'v', exact: true }).click();
  await entries.filter({ hasText: '5 examples' }).click();
  expect(await panel.locator('.trace').first().getAttribute('d')).toMatch(/^M[^ML]+(L[^ML]+){4}$/);
});
