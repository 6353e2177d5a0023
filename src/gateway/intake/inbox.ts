// Which topics a connection listens to, and how their messages go into the log.
import type { Received } from '../../pipeline/ingest/admit.ts';
import { filterOf, findSource } from '../../protocol/foreign/topics.ts';
import { PAYLOAD_BYTES_MAX } from '../../protocol/messages.ts';
import { inboundFilters, parseInbound } from '../../protocol/topics.ts';
import type { Settings } from '../config/config.ts';
import type { Inbox, Logger } from '../link.ts';
import type { EntryLog } from '../runtime/log.ts';
import { birthTopicOf } from '../service/home-assistant.ts';
import { Throttle } from './throttle.ts';

type Tasks = Settings['tasks'];

export interface InboxOptions {
  settings: Settings;
  log: EntryLog;
  logger: Logger;
  /** The caller's own connection to a broker, if the gateway works through one. */
  client?: unknown;
  onBirth(task: string): void;
}

/** A topic level is cut to this in the log. Any name this long is refused anyway. */
const LEVEL_LENGTH_MAX = 200;
const ONLINE = Buffer.from('online');

export function filtersOf(tasks: Tasks, prefix: string): string[] {
  const filters = tasks.flatMap(({ name, sources, homeAssistant }) => [
    ...inboundFilters({ prefix, task: name }),
    ...sources.map(({ topic }) => filterOf(topic)),
    ...(homeAssistant ? [birthTopicOf(homeAssistant)] : []),
  ]);
  return [...new Set(filters)];
}

/** `tasks` are those that the connection serves. */
export function inboxOf(tasks: Tasks, { settings, log, logger, client, onBirth }: InboxOptions): Inbox {
  const options = { limits: settings.limits, log, logger, isDirect: !client && !settings.broker };
  const throttles = new Map(tasks.map(({ name }) => [name, new Throttle(name, options)]));
  const ownRoots = settings.tasks.map(({ name }) => `${settings.prefix}/${name}/`);
  return (topic, payload, patience) => {
    const inbound = parseInbound(settings.prefix, topic);
    const throttle = inbound && throttles.get(inbound.task);
    if (throttle) return throttle.append(entryOf(inbound.route, inbound.device, payload), patience);
    // A source's wildcard may cover the gateway's own topics, and each refusal would then cause the next.
    if (ownRoots.some((root) => topic.startsWith(root))) return undefined;

    for (const { name, homeAssistant } of tasks) {
      if (homeAssistant && topic === birthTopicOf(homeAssistant) && ONLINE.equals(payload)) onBirth(name);
    }
    const stored = tasks
      .filter(({ sources }) => findSource(sources, topic))
      .map(({ name }) => throttles.get(name)?.append({ ...entryOf('samples', '', payload), topic }, patience));
    return stored.length > 1 ? Promise.all(stored) : stored[0];
  };
}

function entryOf(route: string, device: string, payload: Uint8Array): Received {
  const entry: Received = {
    type: 'received',
    route: route.slice(0, LEVEL_LENGTH_MAX),
    device: device.slice(0, LEVEL_LENGTH_MAX),
    payload,
  };
  return payload.length > PAYLOAD_BYTES_MAX ? { ...entry, payload: Uint8Array.of(payload[0]), oversize: true } : entry;
}
