// A state folder keeps the configuration that each task last ran under, which its log and its checkpoint belong to.
import type { Entry } from '../../pipeline/entries.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import { Task } from '../../pipeline/task.ts';
import type { Source } from '../../protocol/foreign/source.ts';
import type { Store } from '../../store/store.ts';

/** No task can have this name. */
const OWNER = '*';
const SECTION = 'plans';

/** Of every task that the folder has had, whether or not it is still configured. */
export function storedPlans(store: Store<Entry>): TaskPlan[] {
  return store
    .stateOf(OWNER)
    .list<TaskPlan>(SECTION)
    .map((plan) => withTerms(plan, (terms) => new Map(terms)));
}

/** Belongs inside a checkpoint. */
export function savePlan(store: Store<Entry>, plan: TaskPlan): void {
  store.stateOf(OWNER).put(
    SECTION,
    plan.name,
    withTerms(plan, (terms) => [...terms]),
  );
}

export function loadTask(store: Store<Entry>, plan: TaskPlan): Task {
  try {
    return new Task(plan, store);
  } catch (cause) {
    throw new Error(`task "${plan.name}" cannot go on from what it has learned: ${(cause as Error).message}`, {
      cause,
    });
  }
}

/** A Map would come back from the store as an object, so a source's terms are stored as a list. */
function withTerms<Terms>(
  plan: TaskPlan,
  convert: (terms: Source['terms']) => Terms,
): Omit<TaskPlan, 'sources'> & { sources: (Omit<Source, 'terms'> & { terms: Terms })[] } {
  return { ...plan, sources: plan.sources.map((source) => ({ ...source, terms: convert(source.terms) })) };
}
