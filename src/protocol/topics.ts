import type { ChangeMessage, Dated, DetectedChange, DetectedEvent, EventMessage } from './history.ts';
import type {
  ChunkMessage,
  ChunkRequest,
  ErrorMessage,
  FrameMessage,
  HelloMessage,
  InputsMessage,
  LabelMessage,
  ModeMessage,
  PredictionMessage,
  PresenceMessage,
  RunningMessage,
  VectorMessage,
  WantedMessage,
} from './messages.ts';
import type { StatusMessage } from './status.ts';

export const DEFAULT_PREFIX = 'whittle';

/** What travels on each topic. */
export interface Payloads {
  samples: FrameMessage | VectorMessage;
  labels: LabelMessage;
  'up/hello': HelloMessage;
  'up/presence': PresenceMessage;
  'up/release': RunningMessage;
  'up/prediction': PredictionMessage;
  'up/event': DetectedEvent & Dated;
  'up/change': DetectedChange & Dated;
  'up/chunk': ChunkRequest;
  'down/chunk': ChunkMessage;
  'down/model': Uint8Array;
  'down/mode': ModeMessage;
  predictions: PredictionMessage;
  events: EventMessage;
  changes: ChangeMessage;
  errors: ErrorMessage;
  models: Uint8Array;
  inputs: InputsMessage;
  status: StatusMessage;
  wanted: WantedMessage;
}

export type Route = keyof Payloads;

export interface TaskAddress {
  prefix: string;
  task: string;
}

/** A topic that the gateway listens to. The route may be one that it does not know. */
export interface InboundTopic {
  task: string;
  route: string;
  device: string;
}

export const NAME_RULE = '1 to 64 letters, digits, "_", "-", "." or ":"';

/** Names of tasks, profiles and devices are topic levels, so they hold no separator and no wildcard. */
export function isName(text: string): boolean {
  return /^[\w.:-]{1,64}$/.test(text);
}

/** `name` is a device's, or for `models` a profile's. `inputs`, `status` and `wanted` have none. */
export function topicOf({ prefix, task }: TaskAddress, route: Route, name?: string): string {
  if (name === undefined) return `${prefix}/${task}/${route}`;
  const slash = route.indexOf('/');
  const [head, tail] = slash < 0 ? [route, ''] : [route.slice(0, slash), route.slice(slash)];
  return `${prefix}/${task}/${head}/${name}${tail}`;
}

export function inboundFilters({ prefix, task }: TaskAddress): string[] {
  return ['samples/+', 'labels/+', 'up/+/+'].map((filter) => `${prefix}/${task}/${filter}`);
}

export function parseInbound(prefix: string, topic: string): InboundTopic | undefined {
  if (!topic.startsWith(`${prefix}/`)) return undefined;
  const levels = topic.slice(prefix.length + 1).split('/');
  const [task, head, device, kind] = levels;
  if (levels.length === 3 && ['samples', 'labels'].includes(head)) return { task, route: head, device };
  return levels.length === 4 && head === 'up' ? { task, route: `up/${kind}`, device } : undefined;
}
