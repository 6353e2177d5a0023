import { expect, test } from 'vitest';
import { resolveConfig } from '../../src/gateway/config/config.ts';
import { inboxOf } from '../../src/gateway/intake/inbox.ts';
import { PAYLOAD_BYTES_MAX } from '../../src/protocol/messages.ts';
import { scratchFolder } from '../support/command.ts';
import { connectPeer, openGateway, startMosquitto } from '../support/gateway.ts';
import { nonFiniteIn } from '../support/non-finite.ts';
import { publishAll } from '../support/publish.ts';
import { besiege } from '../support/siege.ts';

const tasks = { t: { vector: { size: 1 } } };
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);
const vectors = (seqs, labelOf = () => null) =>
  seqs.map((seq) => ['whittle/t/samples/d', JSON.stringify({ seq, t: seq, features: [seq], label: labelOf(seq) })]);

test('bad messages are each counted with their reason, and leave the model as it was', async () => {
  const { sent, before, after } = await besiege(1500);
  expect(after.status.refusals).toEqual(sent);
  expect(after.model).toEqual(before.model);
  expect(after.model.trainer.learned).toBe(12);
  expect(nonFiniteIn(after.model.trainer)).toEqual([]);
  expect(after.predictions).toEqual(new Array(6).fill('shake'));
});

test('what Mosquitto drops from its queue while the gateway is away is counted as gaps', async (context) => {
  const { url: broker } = await startMosquitto(context);
  const state = scratchFolder();
  const first = await openGateway(tasks, { broker, state });
  const peer = await connectPeer(broker, 't');
  await publishAll(peer.client, vectors(range(0, 10)));
  await peer.settled({ accepted: 10, gaps: 0 });
  await first.close();

  // It acknowledges all of these, and keeps the oldest 1,000.
  await publishAll(peer.client, vectors(range(10, 1260)));
  await openGateway(tasks, { broker, state });
  await peer.settled({ accepted: 1010 });
  await publishAll(peer.client, vectors([1260]));
  await peer.settled({ accepted: 1011, gaps: 250 });
  await publishAll(peer.client, vectors(range(1200, 1260)));
  await peer.settled({ accepted: 1071, gaps: 190 });
});

test('a device over its rate that waits for acknowledgements is slowed, and loses nothing', async () => {
  const gateway = await openGateway(tasks, { limits: { messagesPerSecond: 100 } });
  const peer = await connectPeer(gateway.addresses.mqtt, 't');
  const startMs = performance.now();
  await publishAll(peer.client, vectors(range(0, 200)));
  // The first second's worth goes through at once.
  expect(performance.now() - startMs).toBeGreaterThan(990);
  await peer.send('labels/d', { label: 'late', from: 0, to: 200 });
  await peer.settled({ accepted: 201, learned: 200, shed: 0 });
});

test('a runaway device behind another broker has its unlabelled data shed', async (context) => {
  const { url: broker } = await startMosquitto(context);
  await openGateway(tasks, { broker, limits: { messagesPerSecond: 1 } });
  const peer = await connectPeer(broker, 't');
  await publishAll(
    peer.client,
    vectors(range(0, 6000), (seq) => (seq % 100 === 99 ? 'a' : null)),
  );
  const { shed } = await peer.settled({ accepted: 6000, learned: 60, gaps: 0 });
  expect(shed).toBeGreaterThan(900);
  expect(shed).toBeLessThan(990);
});

/** An inbox over a log that folds nothing, so that nothing is acknowledged. */
function stalledInbox(limits = {}) {
  const [entries, warnings] = [[], []];
  const log = { append: (_, entry) => new Promise(() => entries.push(entry)), unfolded: () => entries.length };
  const settings = resolveConfig({ tasks, limits });
  const inbox = inboxOf(settings.tasks, { settings, log, logger: { warn: (fields) => warnings.push(fields) } });
  return { entries, warnings, send: (device, payload) => inbox(`whittle/t/samples/${device}`, payload) };
}

test.for([
  ['queuedMessages', 100],
  ['queuedMegabytes', (100 * 1024) / 2 ** 20],
])('past %s, only the messages of a sender that does not wait may be shed', ([limit, value]) => {
  const { entries, warnings, send } = stalledInbox({ [limit]: value });
  for (const device of [...new Array(150).fill('hasty'), ...new Array(32).fill('patient')]) {
    send(device, Buffer.alloc(1024));
  }
  expect(entries.flatMap(({ overloaded }, at) => (overloaded ? at : []))).toEqual(range(100, 150));
  expect(warnings).toEqual([{ task: 't', sender: 'hasty', limit }]);
});

test('an oversize payload stays out of the log', () => {
  const { entries, send } = stalledInbox();
  send('d', Buffer.alloc(PAYLOAD_BYTES_MAX + 1));
  expect(entries).toMatchObject([{ oversize: true, payload: { length: 1 } }]);
});
