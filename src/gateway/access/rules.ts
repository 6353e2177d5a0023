// Who may publish and read what on the embedded broker.
import type { Source } from '../../protocol/foreign/source.ts';
import { deviceNameOf, findSource } from '../../protocol/foreign/topics.ts';
import { type InboundTopic, parseInbound } from '../../protocol/topics.ts';
import type { Identity } from './roles.ts';

export interface Served {
  prefix: string;
  tasks: { name: string; sources: readonly Source[] }[];
  /** Where Home Assistant says that it has started. */
  birthTopics: string[];
}

/** The level after the task's. Under any but the inbound ones, only the gateway publishes. */
const INBOUND = ['samples', 'labels', 'up'];
const FOR_EVERYONE = ['models', 'status', 'inputs'];
const FOR_ONE_DEVICE = ['predictions', 'events', 'changes', 'errors', 'down', 'state'];
const FOR_LABELLERS = ['predictions', 'events', 'changes', 'errors', 'state', 'wanted'];

/** The broker's own topics, which name every client. */
const SYSTEM = '$SYS';

export class Rules {
  #served: Served;
  #roots: string[];
  readonly #prefixLevels: string[];

  constructor(served: Served) {
    this.#served = served;
    this.#roots = rootsOf(served);
    this.#prefixLevels = served.prefix.split('/');
  }

  /** Holds from the next packet on, for every connection. */
  follow(next: Omit<Served, 'prefix'>): void {
    this.#served = { ...this.#served, ...next };
    this.#roots = rootsOf(this.#served);
  }

  /** Whether the topic belongs to a task of this gateway. */
  isOfTask(topic: string): boolean {
    return this.#rootOf(topic) !== undefined;
  }

  /** The task and the device that a topic towards the gateway names. */
  inboundOf(topic: string): InboundTopic | undefined {
    return parseInbound(this.#served.prefix, topic);
  }

  isPresence(topic: string): boolean {
    return this.inboundOf(topic)?.route === 'up/presence';
  }

  mayPublish(identity: Identity, topic: string): boolean {
    const { role } = identity;
    const root = this.#rootOf(topic);
    if (root !== undefined) {
      const [head, device = ''] = topic.slice(root.length).split('/');
      if (!INBOUND.includes(head)) return false;
      return speaksFor(identity, device) || (role === 'labeller' && head === 'labels');
    }
    if (role === 'bridge') return !topic.startsWith(SYSTEM);
    if (role === 'reader') return this.#served.birthTopics.includes(topic) && this.#sendersOf(topic).length === 0;
    const senders = this.#sendersOf(topic);
    return senders.length > 0 && senders.every((device) => device !== undefined && speaksFor(identity, device));
  }

  /** For a filter, whether any topic that fits it may be read. Each delivery is asked about again. */
  mayRead(identity: Identity, filter: string): boolean {
    const { role } = identity;
    if (filter.startsWith(SYSTEM)) return false;
    if (role === 'reader' || role === 'bridge') return true;

    const levels = filter.split('/');
    for (const [at, level] of this.#prefixLevels.entries()) {
      if (levels[at] === '#') return true;
      if (levels[at] !== level && levels[at] !== '+') return false;
    }
    const [task, head, device = ''] = levels.slice(this.#prefixLevels.length);
    if (task === '#' || isWildcard(head) || FOR_EVERYONE.includes(head)) return true;
    if (role === 'labeller' && FOR_LABELLERS.includes(head)) return true;
    return FOR_ONE_DEVICE.includes(head) && (isWildcard(device) || speaksFor(identity, device));
  }

  #rootOf(topic: string): string | undefined {
    return this.#roots.find((root) => topic.startsWith(root));
  }

  /** The device that each task's source would take a message to be from. Undefined where the payload says which. */
  #sendersOf(topic: string): (string | undefined)[] {
    return this.#served.tasks.flatMap(({ sources }) => {
      const found = findSource(sources, topic);
      if (!found) return [];
      const device = found.levels.device || found.source.device;
      return [device && deviceNameOf(device)];
    });
  }
}

function rootsOf({ prefix, tasks }: Served): string[] {
  return tasks.map(({ name }) => `${prefix}/${name}/`);
}

function speaksFor({ name, role }: Identity, device: string): boolean {
  if (role === 'reader') return false;
  return role === 'bridge' || device === name || (role === 'hub' && device.startsWith(`${name}:`));
}

function isWildcard(level: string): boolean {
  return level === '+' || level === '#';
}
