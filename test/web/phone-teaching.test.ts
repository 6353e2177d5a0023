import { devices, type Page } from 'playwright-core';
import { expect, type TestContext, test } from 'vitest';
import { launch, move } from '../support/browser.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { connectPeer, freePort, openGateway } from '../support/gateway.ts';
import { apiOf } from '../support/rollouts.ts';

const signal = { rate: 50, window: 64, hop: 16, channels: ['ax', 'ay', 'az', 'gx', 'gy', 'gz'] };
const TASKS = { t: { signal, releases: { intervalSeconds: 0 } } };

type Gesture = Parameters<typeof move>[1];

/** A gateway that can be restarted, and a phone that has been paired with it and started. */
async function pairPhone(context: TestContext, tasks: object = TASKS) {
  const config = { state: scratchFolder(), lan: { host: '127.0.0.1', port: await freePort() } };
  async function serve() {
    const gateway = await openGateway(tasks, config);
    return { gateway, peer: await connectPeer(gateway.addresses.mqtt, 't') };
  }
  let served = await serve();
  let isServing = true;
  const post = (path: string, body: object) => apiOf(served.gateway)(`/api/tasks/t/${path}`, body);
  const invite = async (): Promise<string> => (await (await post('pairings', {})).json()).url;
  const link = await invite();
  const { page, button, expectClean } = await (await launch(context))(link, devices['Pixel 7']);
  const see = (text: string | RegExp) => page.getByText(text).first().waitFor();
  const name = await page.locator('b').first().textContent();
  await button('Start').click();
  await see('Streaming');

  async function add(label: string): Promise<void> {
    await page.getByLabel('A new class').fill(label);
    await button('Add').click();
  }
  let fired = 0;
  /** Simulated time runs ahead, so a page that was loaded again goes on from where the last one was. */
  async function perform(gesture: Gesture, seconds: number): Promise<void> {
    await page.evaluate((count) => Object.assign(window, { fired: count }) && undefined, fired);
    await move(page, gesture, seconds);
    fired += 60 * seconds;
  }
  return {
    ...{ page, button, see, add, perform, link, name, invite, expectClean },
    peer: () => served.peer,
    dashboard: () => served.gateway.dashboard,
    revoke: () => whittle('device', 'revoke', name, '--state', config.state),
    command: async (body: object) => expect((await post('commands', body)).status).toBe(200),
    /** Ends once a gateway that is up has acknowledged it all, so that a command which follows comes after it. */
    async teach(label: string, gesture: Gesture, seconds: number): Promise<void> {
      await add(label);
      await button(`Hold for ${label}`).focus();
      await page.keyboard.down('Space');
      await perform(gesture, seconds);
      await page.keyboard.up('Space');
      if (isServing) await expect.poll(() => countStored(page)).toBe(0);
    },
    async stopGateway(): Promise<void> {
      isServing = false;
      await served.gateway.close();
      await see('Offline');
    },
    async startGateway(): Promise<void> {
      served = await serve();
      isServing = true;
    },
    /** Leaves the page once all that it gave IndexedDB is written. */
    async leave(): Promise<void> {
      await countStored(page);
      await page.goto('about:blank');
    },
    async comeBack(url = link.split('#')[0]): Promise<void> {
      await page.goto(url);
      await button('Start').click();
    },
    expectButtons: (...labels: string[]) =>
      expect.poll(() => page.locator('.pad bdi').allTextContents()).toEqual(labels),
    expectClasses: (classes: object) => expect.poll(() => served.peer.status()?.classes).toEqual(classes),
  };
}

function countStored(page: Page): Promise<number> {
  return page.evaluate(async () => {
    const resultOf = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await resultOf(indexedDB.open('whittle-phone'));
    return resultOf(database.transaction('unsent').objectStore('unsent').count());
  });
}

/** The windows in a hold of that length, give or take the first samples of a page. */
const windowsIn = (seconds: number) => ({
  asymmetricMatch: (count: number) => Math.abs(count - ((50 * seconds - 64) / 16 + 0.5)) <= 1.5,
});

test('teaching outlasts the page, is learned once, and is not called learned before it is', async (context) => {
  const phone = await pairPhone(context);
  const { page, see, button } = phone;
  await phone.stopGateway();
  await phone.teach('wave', 'wave', 10);
  await see('10 s waiting to be sent');
  expect(await button('Hold for wave').textContent()).toContain('No examples yet');
  await phone.leave();

  // As if the page closed between each acknowledgement and its note of it.
  await phone.startGateway();
  await page.goto(phone.link);
  await see('10 s of teaching waits to be sent');
  await page.evaluate(() => {
    IDBObjectStore.prototype.delete = () => undefined;
  });
  await button('Start').click();
  await phone.expectClasses({ wave: windowsIn(10) });
  await see('Hold to teach');
  const stored = await countStored(page);
  const { classes } = await phone.peer().settled({ accepted: stored });
  await see(`${classes.wave} examples learned`);
  await phone.leave();
  await phone.comeBack();
  await phone.peer().settled({ duplicates: stored, classes });
  await expect.poll(() => countStored(page)).toBe(0);

  await phone.stopGateway();
  await phone.teach('shake', 'shake', 4);
  await phone.revoke();
  await phone.startGateway();
  await see('no longer knows this phone. 4 s of teaching cannot be sent');
  expect(await button('Hold for wave').isDisabled()).toBe(true);
  await page.goto(await phone.invite());
  await see('4 s of teaching from an earlier pairing was never sent');
  expect(await page.locator('b').first().textContent()).not.toBe(phone.name);
});

test("buttons and predictions follow the gateway's classes", async (context) => {
  const phone = await pairPhone(context);
  const { page, see, button, command, expectButtons } = phone;
  await phone.add('wvae');
  await button('Remove wvae').click();
  await phone.teach('wav', 'wave', 11);
  await see('examples learned');
  expect(await button('Remove wav').count()).toBe(0);
  await command({ command: 'rename', class: 'wav', to: 'wave' });
  await expectButtons('wave');

  await phone.teach('constructor', 'shake', 11);
  await phone.teach('twist', 'twist', 11);
  await phone.add('later');
  await phone.peer().settled({ profiles: { default: { classes: ['wave', 'constructor', 'twist'] } } });
  await phone.leave();
  await command({ command: 'merge', classes: ['twist'], into: 'wave' });
  await command({ command: 'rename', class: 'constructor', to: '<b>shake' });
  await phone.comeBack();
  await expectButtons('wave', 'later', '<b>shake');
  const verdict = async (): Promise<string> => {
    await phone.perform('shake', 2);
    return page.getByRole('heading').textContent();
  };
  await expect.poll(verdict).toBe('<b>shake');

  await command({ command: 'delete', class: '<b>shake' });
  await see('needs a second class');
  expect(await verdict()).toBe('No prediction');
  await expectButtons('wave', 'later');

  // What the first version of the page left behind.
  await page.reload();
  await page.evaluate(() => {
    const { membership, model } = JSON.parse(localStorage['whittle-phone']);
    const taught = Object.entries({ wav: 11, idea: 0, wave: 3 });
    localStorage['whittle-phone'] = JSON.stringify({ version: 1, membership, model, taught });
  });
  await phone.comeBack();
  await expectButtons('idea', 'wave');
  await see('needs a second class');
  phone.expectClean();

  await phone.stopGateway();
  await phone.teach('wave', 'wave', 3);
  await phone.leave();
  await phone.startGateway();
  await command({ command: 'rename', class: 'wave', to: 'hello' });
  await phone.expectClasses({ hello: expect.any(Number) });
  await phone.comeBack();
  await see('“wave” was renamed or deleted');
  await phone.expectClasses({ hello: expect.any(Number), wave: windowsIn(3) });
});

test('a phone stays paired whichever code it scans, and the newest tab takes over', async (context) => {
  const { page, see, button, link, name, invite, peer } = await pairPhone(context);
  const second = await page.context().newPage();
  await second.goto(link);
  await second.getByRole('button', { name: 'Start' }).click();
  await second.getByText('Streaming').waitFor();
  expect(await second.getByRole('alert').filter({ hasText: 'code' }).count()).toBe(0);
  await see('open in another tab');
  await button('Use this tab').click();
  await second.getByText('open in another tab').waitFor();
  await peer().settled({ devices: { online: 0 } });

  await page.goto(`${link}-expired`);
  await see('keeps its earlier pairing');
  await page.goto(await invite());
  await page.getByRole('alert').waitFor({ state: 'detached' });
  await button('Start').click();
  await see('Streaming');
  expect(await page.locator('b').first().textContent()).toBe(name);
});

test('the last recording is undone, whether it was sent or not', async (context) => {
  const phone = await pairPhone(context);
  const { see, button, expectClasses } = phone;
  await phone.teach('wave', 'wave', 6);
  await phone.teach('shake', 'twist', 4);
  await phone.teach('wave', 'wave', 0.5);
  await see('too short to learn from');
  await expectClasses({ wave: windowsIn(6), shake: windowsIn(4) });
  const { wave } = phone.peer().status().classes;
  await button('Undo 4 s of shake').click();
  await expectClasses({ wave });
  await button('Remove shake').waitFor();

  await phone.stopGateway();
  await phone.teach('shake', 'shake', 5);
  await phone.perform('still', 1);
  await phone.teach('wave', 'shake', 3);
  await button('Undo 3 s of wave').click();
  await see('The undo waits to be sent');
  await phone.leave();
  await phone.startGateway();
  await phone.comeBack();
  await see('Nothing to undo');
  await phone.peer().settled({ classes: { wave, shake: windowsIn(5) } });
});

test('a recording under the wrong button is undone after a reload, and its release is replaced', async (context) => {
  const phone = await pairPhone(context);
  await phone.teach('wave', 'wave', 11);
  await phone.teach('shake', 'shake', 11);
  await phone.teach('twist', 'twist', 11);
  const before = await phone.peer().settled({ profiles: { default: { classes: ['wave', 'shake', 'twist'] } } });
  // A status that knows the third class has counted all of the first two.
  const { wave, shake } = before.classes;
  expect({ wave, shake }).toEqual({ wave: windowsIn(11), shake: windowsIn(11) });
  await phone.leave();
  await phone.comeBack();
  await phone.perform('still', 2);
  await phone.button('Undo 11 s of twist').click();
  await phone.expectClasses({ wave, shake });
  const after = await phone.peer().settled({ profiles: { default: { classes: ['wave', 'shake'] } } });
  expect(after.releases.default).toBeGreaterThan(before.releases.default);
  await phone.button('Remove twist').waitFor();
});

test('after a gesture has been done three times, the phone counts it, and a false alarm can be dismissed', async (context) => {
  const phone = await pairPhone(context, {
    t: { signal: { rate: 50, channels: ['ax', 'ay', 'az'] }, events: true, releases: { intervalSeconds: 0 } },
  });
  const { page, button, see, perform } = phone;
  await phone.add('shake');
  for (let example = 0; example < 3; example++) {
    await perform('still', 4);
    await button('Hold for shake').focus();
    await page.keyboard.down('Space');
    await perform('shake', 0.6);
    await page.keyboard.up('Space');
  }
  await perform('still', 4);
  await see('Listening for gestures');
  for (const count of [1, 2]) {
    await perform('still', 3);
    await perform('shake', 0.6);
    await perform('still', 2);
    await see(`shake × ${count}`);
  }
  await button('That was nothing').click();
  await see('That is taught as nothing');
  await phone.peer().settled({ classes: { shake: 3, background: 1 } });
  expect(await button('Hold for background').count()).toBe(0);

  const dashboard = await (await launch(context))(phone.dashboard());
  await dashboard.page.getByRole('link', { name: 'History' }).click();
  await dashboard.page.getByText('shake: 2 times').waitFor();
  phone.expectClean();
});
