import { onTestFinished } from 'vitest';
import { resolveConfig } from '../../src/gateway/config/config.ts';
import { Lifetime } from '../../src/gateway/lifetime.ts';
import { Runner } from '../../src/gateway/runtime/runner.ts';
import { openState } from '../../src/gateway/state/open.ts';
import { foldTask } from '../../src/pipeline/pipeline.ts';
import { encode } from '../../src/protocol/encoding.ts';

export const blobs = (vector = { size: 4 }) => ({ t: { vector, releases: { intervalSeconds: 0 } } });

/** A state folder as a gateway opens it, with no network. Nothing is folded, so `close` leaves it as a kill would. */
export async function openFolder(tasks, folder: string, config = {}) {
  const lifetime = new Lifetime();
  onTestFinished(() => lifetime.end());
  const said = [];
  const at = (level) => (facts, message) => said.push({ level, message, ...facts });
  const logger = { info: at('info'), warn: at('warn'), error: at('error') };
  const state = await openState(resolveConfig({ tasks, ...config }), folder, { lifetime, logger }).catch(
    async (error) => {
      await lifetime.end();
      throw error;
    },
  );
  const {
    log,
    tasks: [task],
  } = state;
  return {
    ...state,
    task,
    said,
    send: (messages, { route = 'samples', task = 't' } = {}) =>
      Promise.all(
        messages.map((message) =>
          log.append(task, { type: 'received', route, device: 'd', payload: encode(message, 'msgpack') }),
        ),
      ),
    /** Folds the log of the first task to its end, and checkpoints. */
    drain() {
      const runner = new Runner(log);
      runner.start(task.plan.name, task, foldTask(task));
      log.stop();
      return runner.run();
    },
    close: () => lifetime.end(),
  };
}

export function examplesOf({ trainer: { learner, holdOut } }) {
  const samples = [learner.snapshot().reservoir, holdOut.reservoir].flatMap(({ classes }) => classes);
  return samples.flatMap(({ examples }) => examples).sort((a, b) => a.id - b.id);
}
