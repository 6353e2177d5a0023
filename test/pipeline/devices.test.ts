import { expect, test } from 'vitest';
import { DEVICES_MAX, Devices } from '../../src/pipeline/ingest/devices.ts';
import { isRepeat } from '../../src/pipeline/ingest/duplicates.ts';

function openDevices() {
  const sections = new Map();
  const section = (name) => sections.get(name) ?? sections.set(name, new Map()).get(name);
  const store = {
    get: (within, name) => section(within).get(name),
    list: (within) => structuredClone([...section(within).values()]),
    put: (within, name, value) => section(within).set(name, value),
    remove: (within, name) => section(within).delete(name),
  };
  const moment = { position: 0, nowMs: 1e12 };
  let devices = new Devices(store);
  function hear(name, { times = 1, online = false } = {}) {
    for (let time = 0; time < times; time++) {
      moment.position++;
      devices.hear(name, moment).shadow.online = online;
    }
    return devices.get(name);
  }
  return {
    moment,
    hear,
    save: () => devices.save(),
    restart() {
      devices.save();
      devices = new Devices(store);
    },
    flood(prefix, options = {}) {
      for (let index = 0; index < DEVICES_MAX + 2000; index++) hear(`${prefix}${index}`, options);
    },
    names: () => devices.all().map(({ name }) => name),
  };
}

test('a flood of names pushes out no device that streams or is online', () => {
  const { hear, flood, names, moment, save, restart } = openDevices();
  hear('retired', { times: 20 });
  moment.nowMs += 25 * 3_600_000;
  hear('streaming', { times: 20 });
  hear('online', { online: true });
  save();
  flood('once-');
  expect(names().slice(0, 3)).toEqual(['streaming', 'online', 'once-2999']);

  flood('hello-', { online: true });
  expect(names()[0]).toBe('streaming');
  expect(names().length).toBeLessThanOrEqual(DEVICES_MAX);
  const before = names();
  restart();
  expect(names()).toEqual(before);
});

const payloadOf = (seq) => Buffer.from(`{"seq":${seq}}`);
const remembered = (recent) => recent.reduce((sum, { prints }) => sum + prints.length, 0);

test('all that a fast device may have unacknowledged is known again, however long the gateway was away', () => {
  const recent = [];
  const seqs = Array.from({ length: 65_535 }, (_, at) => 1.7e12 + 3 * at + (at % 3));
  expect(seqs.filter((seq, at) => isRepeat(recent, seq, payloadOf(seq), at))).toEqual([]);
  for (const seq of [1, 2]) isRepeat(recent, seq, payloadOf(seq), 1e9);
  expect(seqs.filter((seq, at) => at % 50 === 0 && !isRepeat(recent, seq, payloadOf(seq), 1e9))).toEqual([]);
});

test('a slow device keeps few fingerprints, and one that went quiet gives back those of its burst', () => {
  const { hear, moment, restart } = openDevices();
  const [slow, burst] = ['slow', 'burst'].map((name) => hear(name).recent.samples);
  for (let seq = 0; seq < 2000; seq++) {
    isRepeat(slow, seq, payloadOf(seq), 1280 * seq);
    isRepeat(burst, seq, payloadOf(seq), moment.nowMs);
  }
  expect([remembered(slow), remembered(burst)]).toEqual([128 + 80 + 128, 2000]);

  restart();
  Object.assign(moment, { position: 2 ** 18, nowMs: moment.nowMs + 600_000 });
  hear('another');
  expect(remembered(hear('burst').recent.samples)).toBe(128 + 80);
});
