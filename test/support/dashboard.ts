import { loadModel } from '../../devices/js/index.ts';
import { launch } from './browser.ts';
import { connectPeer, openGateway } from './gateway.ts';
import { GESTURE_SIGNAL, gestureFrames } from './gestures.ts';

export const MARKUP = '<img src=x onerror="document.title=1">';

/** A task that knows two gestures, one of them named with markup. */
export async function taught(task = {}) {
  const gateway = await openGateway({ t: { signal: GESTURE_SIGNAL, releases: { intervalSeconds: 0 }, ...task } });
  const peer = await connectPeer(gateway.addresses.mqtt, 't');
  const send = (gesture, fromSecond, label) =>
    Promise.all(
      gestureFrames(gesture, { fromSecond, seconds: 15 }).map((frame) => peer.send('samples/d', { ...frame, label })),
    );
  await send('wave', 0, 'wave');
  await send('shake', 15, MARKUP);
  await peer.settled({ learned: 20, profiles: { default: { classes: ['wave', MARKUP] } } });
  return { gateway, peer, send, released: () => loadModel(peer.raw('models/default').at(-1)) };
}

/** The same, and an operator who has it open. */
export async function watching(context, task = {}, options = {}) {
  const open = await launch(context);
  const served = await taught(task);
  const tab = await open(served.gateway.dashboard, options);
  return { ...tab, ...served, view: (name) => showView(tab.page, name) };
}

export async function showView(page, name: string) {
  const link = page.getByRole('navigation', { name: 'Views' }).getByText(name);
  await link.click();
  await link.and(page.locator('[aria-current]')).waitFor();
}
