// Which connection serves which task, on each kind of broker.
import type { MqttClient } from 'mqtt';
import { encode } from '../../protocol/encoding.ts';
import { topicOf } from '../../protocol/topics.ts';
import type { Rules } from '../access/rules.ts';
import type { Settings } from '../config/config.ts';
import { filtersOf } from '../intake/inbox.ts';
import type { Intake } from '../intake/intake.ts';
import { asBuffer, type Link, type Logger } from '../link.ts';
import { birthTopicOf } from '../service/home-assistant.ts';
import { readLogin } from './login.ts';
import { adoptClient, type ClientLink, connectBroker } from './outside-broker.ts';

type Tasks = Settings['tasks'];

export interface Links {
  linkOf(task: string): Link;
  /** Whether devices can reach every task. */
  isConnected(): boolean;
  /** Listens for these tasks and no others. During a reload a task is there twice: as it was, and as it will be. */
  follow(tasks: Tasks): Promise<void>;
}

export interface LinkOptions {
  settings: Settings;
  /** Names this gateway's sessions on an outside broker. */
  id: string;
  intake: Intake;
  logger: Logger;
  /** An outside broker can no longer say which devices have gone: of one task, or of all. */
  onWillsLost(task?: string): void;
  onClose(undo: () => unknown): void;
}

export function birthTopicsOf(tasks: Tasks): string[] {
  return tasks.flatMap(({ homeAssistant }) => (homeAssistant ? birthTopicOf(homeAssistant) : []));
}

export function shareBroker(broker: Link, rules: Rules): Links {
  return {
    linkOf: () => broker,
    isConnected: () => broker.isConnected(),
    follow: async (tasks) => rules.follow({ tasks, birthTopics: birthTopicsOf(tasks) }),
  };
}

export async function shareClient(
  client: MqttClient,
  { settings: { tasks, prefix }, intake, logger, onClose, onWillsLost }: LinkOptions,
): Promise<Links> {
  const link = adoptClient(client, {
    filters: filtersOf(tasks, prefix),
    inbox: intake.inboxFor(),
    logger,
    onWillsLost,
  });
  onClose(link.close);
  await link.ready;
  return { linkOf: () => link, isConnected: link.isConnected, follow: (next) => link.follow(filtersOf(next, prefix)) };
}

/** A connection has one will, and each task's status needs its own. */
export async function connectEach({ settings, id, intake, logger, onClose, onWillsLost }: LinkOptions): Promise<Links> {
  const { prefix } = settings;
  const login = await readLogin(settings.broker as string, settings.brokerLogin ?? {}, (key) => `brokerLogin.${key}`);
  const links = new Map<string, ClientLink>();
  onClose(() => Promise.all([...links.values()].map((link) => link.close())));

  function connect(task: string, filters: string[]): Promise<ClientLink> {
    const payload = asBuffer(encode({ online: false }, 'json'));
    return connectBroker(
      login,
      {
        clientId: `whittle-${id}-${task.replace(/\./g, '~')}`,
        will: { topic: topicOf({ prefix, task }, 'status'), payload, qos: 1, retain: true },
      },
      { filters, inbox: intake.inboxFor(task), logger, onWillsLost: () => onWillsLost(task) },
    );
  }

  async function follow(tasks: Tasks): Promise<void> {
    const names = new Set(tasks.map(({ name }) => name));
    for (const [name, link] of links) if (!names.has(name) && links.delete(name)) await link.close();
    for (const name of names) {
      const versions = tasks.filter((task) => task.name === name);
      const [link, filters] = [links.get(name), filtersOf(versions, prefix)];
      if (link) await link.follow(filters);
      else links.set(name, await connect(name, filters));
    }
  }

  await follow(settings.tasks);
  return {
    follow,
    linkOf: (task) => links.get(task) as Link,
    isConnected: () => [...links.values()].every((link) => link.isConnected()),
  };
}
