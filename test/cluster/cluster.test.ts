import { expect, onTestFinished, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { openCluster as joinCluster } from '../../src/gateway/cluster/connection.ts';
import { openCluster } from '../support/cluster.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { connectPeer } from '../support/gateway.ts';
import { blobVectors, GESTURE_SIGNAL, gestureFrames, labelsOf } from '../support/gestures.ts';
import { needsProgram } from '../support/needs.ts';

const releases = { intervalSeconds: 0 };

async function clusterOf(context, task) {
  needsProgram(context, 'nats-server');
  const cluster = await openCluster(scratchFolder(), { t: { ...task, releases } });
  onTestFinished(cluster.close);
  const workers = await Promise.all([cluster.addWorker(), cluster.addWorker()]);
  await expect.poll(() => workers.map(({ assignments }) => assignments.size).sort()).toEqual([1, 2]);
  return { ...cluster, workers };
}

async function expectOneWinnerAtATime(nats) {
  const { records } = await joinCluster(nats, 'whittle', console);
  const claims = await Promise.all(Array.from({ length: 12 }, () => records.change('counter', (last = 0) => last + 1)));
  expect(claims.toSorted((a, b) => a - b)).toEqual(Array.from(claims, (_, at) => at + 1));
}

test('two workers learn, predict and obey as one gateway, and a late label finds its windows after they have moved', async (context) => {
  const { servers, nats, workers, addWorker } = await clusterOf(context, { signal: GESTURE_SIGNAL });
  await expectOneWinnerAtATime(nats);
  expect(workers[0].publicKey).toBe(workers[1].publicKey);
  expect((await whittle('reload', '--state', workers[0].state)).stderr).toContain("a cluster's worker cannot reload");
  await expect(addWorker({ t: { vector: { size: 3 } } })).rejects.toThrow('what task "t" learned from other inputs');
  const peer = await connectPeer(servers[1].mqtt, 't');
  const send = (device, frames, label) =>
    Promise.all(frames.map((frame, seq) => peer.send(`samples/${device}`, { ...frame, seq, label })));
  await Promise.all([
    send('d', gestureFrames('wave'), 'wave'),
    send('a:b', gestureFrames('shake'), 'shake'),
    send('e', gestureFrames('tap')),
  ]);
  await send('d', gestureFrames('wave').slice(0, 1), 'wave');
  await peer.send('samples/d', 'nonsense');
  await peer.settled({ accepted: 30, duplicates: 1, rejected: 1, learned: 12, releases: { default: 1 } });
  expect(peer.all('errors/d')).toMatchObject([{ reason: 'encoding' }]);
  for (const { state } of workers)
    expect((await whittle('classes', 'merge', 'wave', '--into', 'wave', '--state', state)).code).toBe(0);
  await whittle('classes', 'rename', 'wave', 'hello', '--state', workers[0].state);

  expect(await Promise.all(workers.map(({ stop }) => stop('SIGTERM')))).toEqual([0, 0]);
  const heir = await addWorker();
  await peer.send('labels/e', { label: 'tap', from: 0, to: 10_000 });
  await peer.settled({ online: true, classes: { hello: 6, shake: 6, tap: 6 } });
  await expect
    .poll(() => labelsOf(loadModel(peer.raw('models/default').at(-1)), gestureFrames('tap', { fromSecond: 50 })))
    .toEqual(Array(6).fill('tap'));
  let second = 100;
  const predictNext = async () => {
    await peer.send('samples/f', gestureFrames('tap', { fromSecond: second++, seconds: 1 })[0]);
    return peer.all('predictions/f').at(-1)?.label;
  };
  await expect.poll(predictNext, { interval: 100 }).toBe('tap');

  await peer.send('labels/e', { label: 'knock', from: 0, to: 10_000 });
  await expect.poll(() => peer.status().classes).toEqual({ hello: 6, shake: 6, knock: 6 });

  const out = scratchFolder();
  const listed = JSON.parse((await whittle('recordings', 'list', '--json', '--state', heir.state)).stdout);
  expect(listed.map(({ device, label }) => `${device} ${label}`).sort()).toEqual(['a:b shake', 'd hello', 'e knock']);
  await whittle('recordings', 'export', '--out', out, '--state', heir.state);
  expect((await whittle('train', out, '--label', 'label', '--rate', '50', '--out', `${out}/m`)).stdout).toContain(
    '18 windows',
  );
});

test('killing the learner, a worker and a server in mid-stream loses nothing that was stored, and numbers only rise', {
  timeout: 180_000,
}, async (context) => {
  const cluster = await clusterOf(context, { vector: { size: 4 } });
  const { servers, workers } = cluster;
  // The server that will die leads a partition, and the devices are on another.
  const { leader } = (await cluster.logsOf('t'))[0].cluster;
  const victim = servers.find(({ name }) => name === leader);
  const url = servers.find((server) => server !== victim).mqtt;
  const peer = await connectPeer(url, 't');
  const models = () => peer.raw('models/default').map((bytes) => loadModel(bytes));
  const labels = ['a', 'b'];
  let sent = 0;
  /** Streams a new class among the others until a release knows it. */
  async function streamUntilReleased(label) {
    labels.push(label);
    const sendMore = () => {
      for (const vector of blobVectors(6, labels.slice(-3), sent + 1))
        void peer.send(`samples/d${sent % 5}`, { ...vector, seq: Math.floor(sent++ / 5) }).catch(() => {});
      return models().at(-1)?.classes ?? [];
    };
    await expect.poll(sendMore, { interval: 100, timeout: 60_000 }).toContain(label);
  }

  await streamUntilReleased('c');
  const spare = await cluster.addWorker();
  await expect.poll(() => [...workers, spare].map(({ assignments }) => assignments.size)).toEqual([1, 1, 1]);
  const learner = [...workers, spare].find(({ assignments }) => assignments.has('t.learner'));
  await streamUntilReleased('m');
  await Promise.all(
    [learner, [...workers, spare].find((worker) => worker !== learner)].map(({ stop }) => stop('SIGKILL')),
  );
  await streamUntilReleased('n');
  await peer.settled({ accepted: sent, learned: sent, gaps: 0 });

  const before = await cluster.stored('t');
  const sentBefore = sent + peer.status().duplicates;
  process.kill(victim.pid, 'SIGKILL');
  await streamUntilReleased('o');
  const unaccounted = async () => {
    const stored = (await cluster.stored('t')) - before;
    const { accepted, duplicates, learned, pending } = peer.status();
    return { lost: stored - (accepted + duplicates - sentBefore), twice: learned - accepted, pending };
  };
  await expect.poll(unaccounted).toEqual({ lost: 0, twice: 0, pending: 0 });
  const numbers = models().map(({ release }) => release.number);
  expect(numbers).toEqual(numbers.toSorted((a, b) => a - b));
  expect(new Set(numbers).size).toBeGreaterThan(3);
});
