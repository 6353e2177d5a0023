// A gateway on its own: every task's whole pipeline, over one log in its state folder.
import type { Hono } from 'hono';
import { filter, merge, Subject } from 'rxjs';
import { taskRoutes } from './api/task-routes.ts';
import type { Assembly, GatewayContext } from './assembly.ts';
import type { Settings } from './config/config.ts';
import { openNetwork, type Ports } from './network/network.ts';
import { Runner } from './runtime/runner.ts';
import { showInHomeAssistant } from './service/home-assistant.ts';
import { ServedTask } from './service/served-task.ts';
import { publishOffline, serveTask } from './service/service.ts';
import { openState } from './state/open.ts';

export async function assembleSingle(settings: Settings, context: GatewayContext): Promise<Assembly> {
  const { lifetime, logger, client, clock } = context;
  const onClose = (undo: () => unknown): void => lifetime.onEnd(undo);
  const { folder, id, signer, log, tasks } = await openState(settings, context.state, context);
  const runner = new Runner(log);
  const served = tasks.map((task) => new ServedTask(task, { runner, signer, clock }));
  const running = runner.run().catch((error) => lifetime.fail(error));
  const drain = (): Promise<void> => {
    log.stop();
    return running;
  };
  onClose(drain);
  // The rest of the log is folded before anyone listens: its predictions are stale, and its releases may be too.
  await runner.folded();

  async function start(routes: Hono): Promise<Ports> {
    const births$ = new Subject<string>();
    const onBirth = (task: string): void => births$.next(task);
    const network = await openNetwork({ settings, client, folder, id, log, routes, logger, onClose, onBirth });
    const stops = served.map((each) => {
      const { name, task, outputs$ } = each;
      const serving = { ...context, address: { prefix: settings.prefix, task: name }, link: network.linkOf(name) };
      const homeAssistant = settings.tasks.find((plan) => plan.name === name)?.homeAssistant;
      const sensors$ =
        homeAssistant &&
        showInHomeAssistant(outputs$, {
          ...serving,
          settings: homeAssistant,
          births$: births$.pipe(filter((born) => born === name)),
          classes: () => [...task.trainer.classCounts.keys()],
        });
      const subscription = merge(serveTask(each, serving), sensors$ ?? []).subscribe({
        next: context.announce,
        error: (error) => lifetime.fail(error),
      });
      return () => {
        subscription.unsubscribe();
        return publishOffline(each, serving);
      };
    });
    onClose(() => drain().then(() => Promise.all(stops.map((stop) => stop()))));
    return network;
  }

  return {
    folder,
    signer,
    start,
    tasks: served.map((each) => ({
      plan: each.task.plan,
      status: async () => each.status(),
      fetch: taskRoutes(each, context).fetch,
    })),
  };
}
