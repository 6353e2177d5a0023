import { expect, test } from 'vitest';
import { whittle } from '../support/command.ts';
import { connectPeer, serve } from '../support/gateway.ts';
import { streamingWrist } from '../support/occurrences.ts';
import { readJson, unpack } from './support.ts';

test("a killed gateway's state of format 2 keeps its recordings, history and releases, and counts on", async (context) => {
  const { tasks, said } = readJson('format-2/state.json');
  const state = await unpack(context, 'format-2/state.tar.gz');
  const gateway = await serve(tasks, state);
  for (const [command, answer] of Object.entries(said)) {
    expect(JSON.parse((await whittle(...command.split(' '), '--json', '--state', state)).stdout)).toMatchObject(answer);
  }

  const peer = await connectPeer(gateway.url, 'wrist');
  await streamingWrist(1, peer.send).perform([60, 'flick', 3]);
  await expect.poll(() => peer.all('events/wrist').at(-1)).toMatchObject({ label: 'flick', count: 3 });
});
