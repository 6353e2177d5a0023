// The tasks of one configuration at work on a single gateway: their fold, their routes, and what they publish.
import { filter, merge, type Observable, Subscription } from 'rxjs';
import type { Task } from '../../pipeline/task.ts';
import type { TaskPort } from '../api/routes.ts';
import { taskRoutes } from '../api/task-routes.ts';
import type { GatewayContext } from '../assembly.ts';
import type { Settings } from '../config/config.ts';
import type { Links } from '../network/links.ts';
import { showInHomeAssistant } from '../service/home-assistant.ts';
import { ServedTask } from '../service/served-task.ts';
import { publishOffline, type ServiceContext, serveTask } from '../service/service.ts';
import type { Signer } from '../state/keys.ts';
import type { LoadedTasks } from '../state/open.ts';
import type { LocalLog } from './local-log.ts';
import { Runner } from './runner.ts';

export class RunningTasks {
  readonly settings: Settings;
  readonly log: LocalLog;
  readonly tasks: Task[];
  readonly ports: TaskPort[];
  readonly #context: GatewayContext;
  readonly #runner: Runner;
  readonly #served: ServedTask[];
  readonly #running: Promise<void>;
  readonly #publishing = new Subscription();
  #isStopping = false;

  /** Begins to fold at once. */
  constructor(settings: Settings, { log, tasks }: LoadedTasks, signer: Signer, context: GatewayContext) {
    const runner = new Runner(log);
    this.settings = settings;
    this.log = log;
    this.tasks = tasks;
    this.#context = context;
    this.#runner = runner;
    this.#served = tasks.map((task) => new ServedTask(task, { runner, signer, clock: context.clock }));
    this.ports = this.#served.map((each) => ({
      plan: each.task.plan,
      status: async () => each.status(),
      fetch: taskRoutes(each, context).fetch,
    }));
    this.#running = runner.run();
    this.#running.catch((error) => context.lifetime.fail(error));
  }

  /** Resolves once all that is in the log now has been folded. */
  folded(): Promise<void> {
    return this.#runner.folded();
  }

  /** `births$` gives the name of a task whose Home Assistant has come online. */
  publish(links: Links, births$: Observable<string>): void {
    const { announce, lifetime } = this.#context;
    for (const each of this.#served) {
      const { name, task, outputs$ } = each;
      const serving = this.#servingOf(name, links);
      const homeAssistant = this.settings.tasks.find((plan) => plan.name === name)?.homeAssistant;
      const sensors$ =
        homeAssistant &&
        showInHomeAssistant(outputs$, {
          ...serving,
          settings: homeAssistant,
          births$: births$.pipe(filter((born) => born === name)),
          classes: () => [...task.trainer.classCounts.keys()],
          hasEvents: task.plan.events !== undefined,
          stateOf: task.plan.states && ((device) => task.ingest.history.summaryOf(device)?.state?.label),
        });
      const subscription = merge(serveTask(each, serving), sensors$ ?? []).subscribe({
        next: announce,
        // A stopped log turns ticks and decisions away. The next tasks make them again.
        error: (error) => (this.#isStopping && error?.name === 'AbortError') || lifetime.fail(error),
      });
      this.#publishing.add(subscription);
    }
  }

  /** Folds the rest of the log, saves the state, and ends publishing. It rejects when the fold has failed. */
  stop(): Promise<void> {
    this.#isStopping = true;
    this.log.stop();
    return this.#running.finally(() => this.#publishing.unsubscribe());
  }

  /** For every task, or for those that are named. */
  async sayOffline(links: Links, names?: string[]): Promise<void> {
    const leaving = this.#served.filter(({ name }) => names?.includes(name) ?? true);
    await Promise.all(leaving.map((each) => publishOffline(each, this.#servingOf(each.name, links))));
  }

  #servingOf(task: string, links: Links): ServiceContext {
    return { ...this.#context, address: { prefix: this.settings.prefix, task }, link: links.linkOf(task) };
  }
}
