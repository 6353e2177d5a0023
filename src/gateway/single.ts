// A gateway on its own: every task's whole pipeline, over one log in its state folder.
import type { Hono } from 'hono';
import { Subject } from 'rxjs';
import { isUnchanged, type ReloadReport } from '../protocol/reload.ts';
import { findTask, type TaskPort } from './api/routes.ts';
import type { Assembly, GatewayContext } from './assembly.ts';
import type { Settings } from './config/config.ts';
import { compareSettings } from './differences.ts';
import { logBrokerRefusals } from './intake/broker-refusals.ts';
import { Intake } from './intake/intake.ts';
import { type Network, openNetwork, type Ports } from './network/network.ts';
import { RequestGate } from './runtime/request-gate.ts';
import { RunningTasks } from './runtime/running-tasks.ts';
import { loadTasks, openState } from './state/open.ts';
import { rehearseWarmStarts } from './state/rehearse.ts';

export async function assembleSingle(settings: Settings, context: GatewayContext): Promise<Assembly> {
  const { lifetime, logger, client } = context;
  const onClose = (undo: () => unknown): void => lifetime.onEnd(undo);
  const state = await openState(settings, context.state, context);
  const { folder, id, signer, store } = state;
  let running = new RunningTasks(settings, state, signer, context);
  // The lifetime has heard of a fault already.
  const stop = (): Promise<void> => running.stop().catch(() => {});
  onClose(stop);
  // The rest of the log is folded before anyone listens: its predictions are stale, and its releases may be too.
  await running.folded();

  const births$ = new Subject<string>();
  const intake = new Intake({ settings, log: running.log, logger, client, onBirth: (task) => births$.next(task) });
  const gate = new RequestGate();
  let network: Network;

  /** No device is connected to the gateway's own broker for a task that it has not served until now. */
  async function noteBrokerStart(names: string[]): Promise<void> {
    if (client || settings.broker) return;
    await Promise.all(names.map((name) => running.log.append(name, { type: 'brokerStart' })));
  }

  function onWillsLost(task?: string): void {
    for (const { name } of running.settings.tasks.filter(({ name }) => name === (task ?? name))) {
      // A log that has stopped takes nothing, and one that fails says so itself.
      running.log.append(name, { type: 'brokerStart', isOutside: true }).catch(() => {});
    }
  }

  async function start(routes: Hono): Promise<Ports> {
    await noteBrokerStart(settings.tasks.map(({ name }) => name));
    network = await openNetwork({ settings, client, folder, id, intake, routes, logger, onClose, onWillsLost });
    const refusing = logBrokerRefusals(network.turnedAway$, () => running, context.clock);
    onClose(() => refusing.unsubscribe());
    running.publish(network, births$);
    onClose(() => stop().then(() => running.sayOffline(network)));
    return network;
  }

  async function reload(next: Settings): Promise<ReloadReport> {
    const report = compareSettings(running.settings, next);
    if (isUnchanged(report)) return report;
    await rehearseWarmStarts(store, running.tasks, next.tasks);
    await gate.shutFor(async () => {
      const both = [...running.settings.tasks, ...next.tasks];
      intake.hold(both);
      try {
        await network.follow(both);
        await replaceTasks(next, report);
      } finally {
        await network.follow(running.settings.tasks).finally(() => intake.resume(running));
      }
    });
    return report;
  }

  /** Does what a restart would, on the open store. When that fails, the tasks from before go back to work. */
  async function replaceTasks(next: Settings, { added, removed }: ReloadReport): Promise<void> {
    const before = running;
    async function run(wanted: Settings): Promise<void> {
      running = new RunningTasks(wanted, await loadTasks(state, wanted.tasks, context), signer, context);
      running.publish(network, births$);
    }
    await before.folded();
    await before.stop();
    try {
      await run(next);
    } catch (error) {
      await run(before.settings).catch((fault) => lifetime.fail(fault));
      throw error;
    }
    await Promise.all([noteBrokerStart(added), before.sayOffline(network, removed)]);
  }

  /** A request goes to the task of that name that runs when its turn comes. */
  function throughGate({ plan, status }: TaskPort): TaskPort {
    return {
      plan,
      status,
      async fetch(request) {
        // A body that comes slowly must not keep a reload waiting.
        const { url, method, headers } = request;
        const whole = request.body ? new Request(url, { method, headers, body: await request.arrayBuffer() }) : request;
        return gate.pass(() => findTask(running.ports, plan.name).fetch(whole));
      },
    };
  }

  return {
    folder,
    signer,
    start,
    reload,
    get tasks() {
      return running.ports.map(throughGate);
    },
  };
}
