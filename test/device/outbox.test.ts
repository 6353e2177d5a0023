import { expect, test } from 'vitest';
import { Outbox, type OutgoingMessage } from '../../devices/js/outbox.ts';

test('a message that is kept elsewhere outlasts a full outbox, and is on its way until it is forgotten', async () => {
  const sent: string[] = [];
  const outbox = new Outbox(({ topic }, done) => {
    sent.push(topic);
    queueMicrotask(() => done(true));
  }, 3);
  const forgetting: (() => void)[] = [];
  const forget = (): Promise<void> => new Promise((resolve) => forgetting.push(resolve));
  const messageOn = (topic: string): OutgoingMessage => ({ topic, payload: new Uint8Array(1) });
  const undone = { ...messageOn('undone'), forget };
  for (const message of [{ ...messageOn('kept'), forget }, undone, messageOn('old'), messageOn('new')])
    outbox.add(message);
  outbox.withdraw(new Set([undone]));
  outbox.setOnline(true);
  await expect.poll(() => outbox.counts).toEqual({ messages: 1, bytes: 1, delivered: 1, dropped: 2 });
  expect(sent).toEqual(['kept', 'new']);
  forgetting[0]();
  await outbox.flushed();
});
