// Teaches a gateway, sends it bad messages over MQTT, and tells what became of them and of the model.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import mqtt from 'mqtt';
import { filter, firstValueFrom } from 'rxjs';
import { createGateway } from '../../src/index.ts';
import { TrainerCheckpoint } from '../../src/pipeline/training/checkpoint.ts';
import { Store } from '../../src/store/store.ts';
import { BESIEGED_TASK, badMessages } from './bad-messages.ts';
import { gestureFrames } from './gestures.ts';
import { publishAll } from './publish.ts';

const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);

/** Runs a gateway on the folder until the messages have brought about a status that passes, and reads what it saved. */
async function visit(state, messages, passes) {
  const config = { tasks: { t: BESIEGED_TASK }, mqtt: { port: 0 }, http: { port: 0 } };
  const gateway = await createGateway({ config, state });
  const settled = firstValueFrom(gateway.status$.pipe(filter((status) => status.pending === 0 && passes(status))));
  const predictions = [];
  gateway.predictions$.subscribe(({ label }) => predictions.push(label));
  const client = await mqtt.connectAsync(gateway.addresses.mqtt, { reconnectPeriod: 0 });
  client.stream.setNoDelay(true);
  await publishAll(client, messages);
  const status = await settled;
  await client.endAsync();
  await gateway.close();

  const store = new Store(state);
  const trainer = new TrainerCheckpoint(store.stateOf('t')).load();
  const [releases, { labels }] = ['releases', 'tally'].map((name) => store.stateOf('t').get('task', name));
  const model = structuredClone({ trainer, releases, labels });
  await store.close();
  return { status, predictions, model };
}

const framesOf = (gesture, fromSecond, label = undefined) =>
  gestureFrames(gesture, { fromSecond }).map((frame) => ['whittle/t/samples/d', JSON.stringify({ ...frame, label })]);

/** The bad messages are followed by ten good seconds of `shake`, over the same connection. */
export async function besiege(count: number) {
  const state = mkdtempSync(join(tmpdir(), 'whittle-siege-'));
  const lessons = [...framesOf('wave', 0, 'wave'), ...framesOf('shake', 20, 'shake')];
  const before = await visit(state, lessons, ({ accepted }) => accepted === 20);

  const sent = {};
  function* messages() {
    for (const { reason, topic, payload } of badMessages(count, 'd')) {
      sent[reason] = (sent[reason] ?? 0) + 1;
      yield [topic, payload];
    }
    yield* framesOf('shake', 100);
  }
  const after = await visit(state, messages(), ({ accepted, refusals }) => accepted + sum(refusals) >= count + 30);
  rmSync(state, { recursive: true });
  return { sent, before, after };
}
