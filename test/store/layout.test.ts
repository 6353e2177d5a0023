// Each layout against a plain model of it, through seeded changes, checkpoints and crashes.
import { expect, test } from 'vitest';
import { below, createRandom } from '../../src/learn/random.ts';
import { Archive } from '../../src/store/archive.ts';
import { Bundled } from '../../src/store/bundled.ts';
import { Store } from '../../src/store/store.ts';
import { scratchFolder } from '../support/command.ts';

const NEVER = { serial: 0, keptAtMs: 0 };
const windowOf = (serial, device, firstMs, value = serial) => {
  return {
    serial,
    device,
    clock: 1,
    firstMs,
    lastMs: firstMs + 5,
    keptAtMs: serial,
    values: Float32Array.of(value, 1),
  };
};

test('the log is read from any position, from memory or after a restart, and is cut at a checkpoint', async () => {
  const folder = scratchFolder();
  let store = new Store(folder);
  const entries = Array.from({ length: 300 }, (_, at) => String(at).repeat(200));
  const appended = Promise.all(entries.map((entry) => store.log.append(entry)));
  expect(store.log.read(0, Infinity)).toEqual([]);
  await appended;
  entries[150] = 'replaced';
  await store.log.replace(151, entries[150]);
  const logged = entries.map((entry, at) => ({ position: at + 1, entry }));
  expect(store.log.read(0, Infinity)).toEqual(logged);
  await store.checkpoint(123, () => {});
  await store.close();

  store = new Store(folder);
  for (const after of [123, 124, 299, 300]) expect(store.log.read(after, Infinity)).toEqual(logged.slice(after));
  expect(store.log.read(0, Infinity)).toEqual([]);
  expect(await store.log.append('next')).toBe(301);
  await store.close();
});

test('the backlog gives what a list would, and after a crash is as it was at the checkpoint', async () => {
  const [store, random] = [new Store(scratchFolder()), createRandom(1)];
  let [backlog, windows, kept] = [store.backlog('t'), [], 0];
  let saved = { windows, kept };
  let takenCount = 0;
  for (let round = 0; round < 200; round++) {
    for (let left = below(random, 90); left > 0; left--, kept++) {
      windows = [...windows, windowOf(kept, `d${below(random, 4)}`, kept - below(random, 50), round)];
      backlog.keep(windows.at(-1));
    }
    const horizon = round % 2 ? { ...NEVER, serial: kept - 400 } : { ...NEVER, keptAtMs: kept - 400 };
    const [device, fromMs] = [`d${below(random, 4)}`, kept - below(random, 500)];
    const isDue = (each) => each.device === device && each.firstMs >= fromMs && each.firstMs < fromMs + 200;
    const due = windows.filter((each) => isDue(each) && each.serial >= kept - 400 && each.serial % 3 > 0);
    const reach = { device, clock: 1, fromMs, toMs: fromMs + 200 };
    expect(backlog.take(reach, horizon, ({ serial }) => serial % 3 > 0)).toEqual(due);
    takenCount += due.length;
    windows = windows.filter((each) => !due.includes(each) && each.serial >= kept - 400);
    if (below(random, 20) === 0) {
      backlog.drop(device);
      windows = windows.filter((each) => each.device !== device);
    }
    expect(backlog.sample(20_000, horizon, kept).reverse()).toEqual(windows);

    const event = below(random, 6);
    if (event < 2) await store.commit();
    if (event === 0) [backlog, { windows, kept }] = [store.backlog('t'), saved];
    if (event === 2) {
      await store.checkpoint(0, () => backlog.save(horizon));
      saved = { windows, kept };
    }
  }
  expect(takenCount).toBeGreaterThan(1000);
  await store.checkpoint(0, () => backlog.save({ ...NEVER, keptAtMs: Infinity }));
  expect(store.contents().filter(([table]) => table !== 'state')).toEqual([]);
  await store.close();
});

test('a sample of the backlog reaches all times and devices, also when they take turns', async () => {
  const store = new Store(scratchFolder());
  const backlog = store.backlog('t');
  for (let serial = 0; serial < 6400; serial++) backlog.keep(windowOf(serial, `d${serial % 8}`, serial));
  const sample = backlog.sample(200, NEVER, 6400);
  expect(sample).toHaveLength(200);
  expect(new Set(sample.map(({ device }) => device)).size).toBe(8);
  expect(new Set(sample.map(({ serial }) => Math.floor(serial / 64))).size).toBe(100);
  await store.close();
});

test('bundles that were written ahead count only from their checkpoint on', async () => {
  const [store, random] = [new Store(scratchFolder()), createRandom(2)];
  const byName = (a, b) => a.name.localeCompare(b.name);
  let saved = [];
  for (let life = 0; life < 8; life++) {
    const bundled = new Bundled(store.stateOf('t'), 'items');
    const loaded = bundled.load();
    expect(loaded.toSorted(byName)).toEqual(saved.toSorted(byName));
    const items = new Map(loaded.map((item) => [item.name, item]));
    function change(count) {
      for (let left = count; left > 0; left--) {
        const name = `i${below(random, 600)}`;
        if (below(random, 5) === 0) items.delete(name);
        else items.set(name, { name, value: below(random, 1e6) });
        bundled.outdate(name);
      }
    }
    for (const isCrash of [false, life % 2 === 0]) {
      change(500);
      const slices = Array.from(bundled.saveAhead([...items.keys()], items), () => change(10));
      expect(slices.length).toBeGreaterThan(1);
      await store.commit();
      if (isCrash) break;
      saved = [...items.values()];
      await store.checkpoint(0, () => bundled.save(saved));
    }
  }
  await store.close();
});

test('an archive finds what it was given after any crash, holds nothing else, and writes only what is new', async () => {
  const changes = [];
  const [store, random] = [new Store(scratchFolder(), (change) => changes.push(change)), createRandom(3)];
  const create = (count) => Array.from({ length: count }, () => ({ value: below(random, 1e9) }));
  const churn = (items, count) => [...items.filter(() => below(random, 20) > 0), ...create(count)];
  let saved = { numbers: [], items: [] };
  for (let life = 0; life < 8; life++) {
    const archive = new Archive(store.stateOf('t'), 'items');
    let items = saved.numbers.map((number) => archive.itemAt(number));
    expect(items).toEqual(saved.items);
    items = churn(items, 300);
    for (const _ of archive.saveAhead(items)) items = churn(items, 5);
    await store.commit();
    if (life % 3 === 1) continue;
    await store.checkpoint(0, () => archive.save(items));
    expect(new Bundled(store.stateOf('t'), 'items').load()).toHaveLength(items.length);

    [items, changes.length] = [[...items, ...create(1)], 0];
    await store.checkpoint(0, () => archive.save(items));
    expect(changes.filter(([, [, section]]) => section === 'items')).toHaveLength(1);
    saved = { numbers: items.map((item) => archive.numberOf(item)), items };
  }
  await store.close();
});
