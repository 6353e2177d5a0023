// The subjects, streams and keys of one deployment. The servers' mappings and the workers both come from here.
import { type TaskAddress, topicOf } from '../../protocol/topics.ts';

/** One log with its state, which one worker at a time folds: a task's learner, or one partition of its devices. */
export interface Assignment {
  task: string;
  partition: number | 'learner';
}

/** The last token of what workers log, where a device's message has its route. */
export const OWN = 'own';

/** In a worker's state folder. */
export const SCRATCH_FOLDER = 'seats';

export class Names {
  /** Starts every name that is not a device's topic, so that deployments with other prefixes share nothing. */
  readonly root: string;
  readonly #prefix: string;

  constructor(prefix: string) {
    this.#prefix = prefix;
    this.root = prefix.replace(/[^\w-]/g, '_');
  }

  /** Asking here tells how the server is set up: its mapping adds the number of partitions and its MQTT port. */
  get layout(): string {
    return `${this.root}-layout`;
  }

  /** The server's mappings, from what devices publish to the logs of their partitions. */
  mappings(partitions: number, mqttPort: number): [from: string, to: string][] {
    const topics = subjectOf(this.#prefix);
    const log = `${this.root}-log.{{wildcard(1)}}.{{partition(${partitions},2)}}`;
    return [
      [`${topics}.*.samples.*`, `${log}.samples.{{wildcard(2)}}`],
      [`${topics}.*.labels.*`, `${log}.labels.{{wildcard(2)}}`],
      [`${topics}.*.up.*.*`, `${log}.up.{{wildcard(2)}}.{{wildcard(3)}}`],
      [`${this.layout}.*`, `${this.layout}.{{wildcard(1)}}.${partitions}.${mqttPort}`],
    ];
  }

  log({ task, partition }: Assignment): string {
    return `${this.root}-log.${task}.${partition}`;
  }

  stream({ task, partition }: Assignment): string {
    return `${this.root}-${task}-${partition}`;
  }

  /** Where whoever has the task's learner, or one of its partitions, answers the HTTP API. The learner also publishes for them. */
  api(task: string, role: 'learner' | 'partitions' | 'publisher'): string {
    return `${this.root}-api.${task}.${role}`;
  }

  /** Where a partition answers questions about its recordings. */
  views({ task, partition }: Assignment): string {
    return `${this.api(task, 'partitions')}.${partition}`;
  }

  address(task: string): TaskAddress {
    return { prefix: this.#prefix, task };
  }

  labels(task: string, device: string): string {
    return subjectOf(topicOf(this.address(task), 'labels', device));
  }
}

export function subjectOf(topic: string): string {
  return topic.replaceAll('/', '.');
}

/** For the key-value store, the object store and the log. */
export function keyOf({ task, partition }: Assignment): string {
  return `${task}.${partition}`;
}
