import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Subject } from 'rxjs';
import { evaluateCandidate } from '../../src/compact/gate.ts';
import { recordOf } from '../../src/fleet/releases.ts';
import { resolveConfig } from '../../src/gateway/config/config.ts';
import { foldTask } from '../../src/pipeline/pipeline.ts';
import { decide } from '../../src/pipeline/release/candidates.ts';
import { statusOf } from '../../src/pipeline/status.ts';
import { Task } from '../../src/pipeline/task.ts';
import { encode } from '../../src/protocol/encoding.ts';
import { Store } from '../../src/store/store.ts';

/** A task's pipeline and its gate, with no broker, worker or timer. The caller is the log, and closes it. */
export function openTask(config) {
  const folder = mkdtempSync(join(tmpdir(), 'whittle-fold-'));
  const store = new Store(folder);
  const [plan] = resolveConfig({ tasks: { t: config } }).tasks;
  let [position, task, log$, latest] = [0, undefined, undefined, undefined];
  let atMs = 1e12;
  function load() {
    task = new Task(plan, store);
    log$ = new Subject();
    log$.pipe(foldTask(task)).subscribe((output) => {
      if (output.type !== 'sampled') latest = output;
    });
  }
  /** Gives the last thing that the fold said about the entry. */
  function append(happening) {
    latest = undefined;
    log$.next({ position: ++position, entry: { ...happening, task: 't', atMs: ++atMs } });
    return latest;
  }
  load();
  return {
    get task() {
      return task;
    },
    append,
    send: (route, device, message) => append({ type: 'received', route, device, payload: encode(message, 'msgpack') }),
    command: (message) => append({ type: 'command', command: message }).reply,
    now: () => atMs,
    /** With `stepMs`, the gateway's clock is also set by that much. */
    wait(ms, stepMs = 0) {
      atMs += ms + stepMs;
      append({ type: 'tick', ...(stepMs && { stepMs }) });
    },
    status: () => statusOf(task, 0),
    /** The examples that it trains on, and those that it holds out. */
    remembered: () =>
      [task.trainer.learner.snapshot().reservoir, task.trainer.holdOut.reservoir].map(({ classes }) =>
        classes.flatMap(({ examples }) => examples),
      ),
    /** Weighs the first profile, and gives the bytes of whichever release is current afterwards. */
    async release() {
      append(await decide(task.manager, plan.profiles[0], async (job) => evaluateCandidate(job)));
      return recordOf(task.releases, plan.profiles[0].name).release?.bytes;
    },
    async restart() {
      await store.checkpoint(0, () => task.save());
      load();
    },
    async close() {
      await store.close();
      rmSync(folder, { recursive: true });
    },
  };
}
