import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { JobThread } from '../../src/gateway/compaction/job-thread.ts';
import { LocalLog } from '../../src/gateway/runtime/local-log.ts';
import { Runner } from '../../src/gateway/runtime/runner.ts';
import { Store } from '../../src/store/store.ts';
import { COMMAND, scratchFolder } from '../support/command.ts';
import { connectPeer } from '../support/gateway.ts';
import { blobVectors } from '../support/gestures.ts';
import { writeFile } from '../support/recordings.ts';
import { blobs, openFolder } from './support.ts';

/** `whittle serve` under a shell's limit, with a device that sends until the gateway has ended. */
async function serveUnderTraffic(limit: string) {
  const folder = scratchFolder();
  const [config, state] = [writeFile(folder, 'whittle.yaml', stringify({ tasks: blobs() })), join(folder, 'state')];
  const args = [COMMAND, 'serve', '--config', config, '--state', state, '--mqtt-port', '0', '--http-port', '0'];
  const child = spawn('sh', ['-c', `ulimit -f ${limit}; exec "$@"`, 'sh', process.execPath, ...args]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const served = { child, state, stderr: '', acknowledged: 0, closed: once(child, 'close') };
  child.stderr.on('data', (text) => (served.stderr += text));
  await expect.poll(() => served.stderr).toContain('"ready"');
  const peer = await connectPeer(served.stderr.match(/mqtt:[^"]+/)[0], 't');
  for (const vector of blobVectors(32, ['a'])) {
    void (async () => {
      while (await peer.send('samples/d', vector).catch(() => false)) served.acknowledged++;
    })();
  }
  return served;
}

test('a second gateway is refused, and SIGTERM under traffic saves all that was acknowledged', async () => {
  const served = await serveUnderTraffic('unlimited');
  await expect(openFolder(blobs(), served.state)).rejects.toThrow('another gateway is using the state folder');
  await expect.poll(() => served.acknowledged).toBeGreaterThan(300);
  served.child.kill('SIGTERM');
  expect(await served.closed).toEqual([0, null]);

  const store = new Store(served.state);
  expect(store.log.read(0, 1)).toEqual([]);
  await store.close();
  expect((await openFolder(blobs(), served.state)).task.trainer.learned).toBeGreaterThanOrEqual(served.acknowledged);
  await expect(openFolder(blobs(), served.state)).rejects.toThrow('another gateway is using the state folder');
});

test('a write that fails ends the gateway with its cause, and nothing was acknowledged that is not stored', async () => {
  const served = await serveUnderTraffic('600');
  expect(await served.closed).toEqual([1, null]);
  expect(served.stderr).toMatch(/\nwhittle: cannot write to the state folder .*limit on file size.*start again\n$/);
  expect(served.acknowledged).toBeGreaterThan(100);
  expect((await openFolder(blobs(), served.state)).task.trainer.learned).toBeGreaterThanOrEqual(served.acknowledged);
});

test('while the fold lags, acknowledgements wait at 64 MB, and the log takes no more than 256 MB', async () => {
  const log = { end: 0, append: async () => ++log.end, read: (after) => entries.slice(after, after + 200) };
  const message = { type: 'received', route: 'samples', device: 'd', payload: new Uint8Array(2 ** 20 - 200) };
  const entries = Array.from({ length: 256 }, (_, at) => ({ position: at + 1, entry: { ...message, task: 't' } }));
  let [acknowledged, turnedAway] = [0, 0];
  const local = new LocalLog({ log, checkpointed: 0, checkpoint: async () => {} }, { onOverflow: () => turnedAway++ });
  const stored = entries.map(() => local.append('t', message).then(() => acknowledged++));
  await expect(local.append('t', message)).rejects.toThrow('the log is full');
  await stored[63];
  await new Promise(setImmediate);
  expect([acknowledged, turnedAway, log.end]).toEqual([64, 1, 256]);
  local.stop();
  await new Runner(local).run();
  expect(await Promise.all(stored)).toEqual([...entries.keys()]);
});

test.for([
  ['process.exit(3)', {}, 'the worker exited with code 3'],
  ['for (const all = []; ; ) all.push([all.length])', { heapMegabytes: 16 }, 'the worker ran out of its 16 MB'],
  ['Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)', { timeoutSeconds: 3 }, 'gave no answer in 3 s'],
])('a worker that does `%s` fails its job, and the next job gets a new one', async ([death, limits, message]) => {
  const source = `const { parentPort } = require('node:worker_threads');
    parentPort.on('message', ({ job }) => { if (job.dies) { ${death} } parentPort.postMessage('verdict'); });`;
  const compactor = new JobThread({ script: writeFile(scratchFolder(), 'worker.cjs', source), ...limits });
  onTestFinished(() => compactor.close());
  await expect(compactor.run('evaluate', { dies: true })).rejects.toThrow(message);
  expect(await compactor.run('evaluate', {})).toBe('verdict');
});
