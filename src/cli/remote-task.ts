// A gateway's task, as seen from its broker by a command that sends to it.
import type { Command } from 'commander';
import mqtt, { type MqttClient } from 'mqtt';
import { BROKER_URL_RULE, isBrokerUrl, type Login, type LoginSettings, readLogin } from '../gateway/network/login.ts';
import { decode } from '../protocol/encoding.ts';
import type { InputsMessage } from '../protocol/messages.ts';
import type { StatusMessage } from '../protocol/status.ts';
import { DEFAULT_PREFIX, isName, NAME_RULE, type TaskAddress, topicOf } from '../protocol/topics.ts';
import { printable, quote, quoteAll } from '../recordings/errors.ts';

export interface BrokerFlags extends Omit<LoginSettings, 'password'> {
  broker: string;
  prefix: string;
}

export interface RemoteTask extends TaskAddress {
  /** It connects again by itself. The caller ends it. */
  readonly client: MqttClient;
  /** For further connections. */
  readonly login: Login;
  /** The broker's URL without its credentials. */
  readonly shownUrl: string;
  /** Both are undefined unless a gateway has served the task here. The status is kept up to date. */
  readonly inputs: InputsMessage | undefined;
  readonly status: StatusMessage | undefined;
  /** The other tasks that the broker knows of. */
  readonly others: readonly string[];
}

const CONNECT_TIMEOUT_MS = 5000;
/** Retained messages come at once or not at all. */
const RETAINED_TIMEOUT_MS = 1500;

/** A password has no flag, since every user of a machine can read a command line. */
export function withBrokerFlags(command: Command): Command {
  return command
    .option('--broker <url>', "the gateway's broker", 'mqtt://127.0.0.1:1883')
    .option('--prefix <levels>', 'the start of every topic', DEFAULT_PREFIX)
    .option('--username <name>', "the credential's name (default: WHITTLE_BROKER_USERNAME)")
    .option('--password-file <file>', 'a file that holds its secret (default: the secret in WHITTLE_BROKER_PASSWORD)')
    .option('--ca <file>', "the authority that signed the broker's certificate")
    .option('--cert <file>', 'a client certificate, for mutual TLS')
    .option('--key <file>', 'its private key');
}

export function checkNames(flags: Record<string, string | undefined>): void {
  for (const [flag, name] of Object.entries(flags)) {
    if (name !== undefined && !isName(name)) throw new Error(`--${flag} must be ${NAME_RULE}`);
  }
}

/** Rejects when no broker answers, where a device would keep trying. */
export async function findTask(flags: BrokerFlags & TaskAddress): Promise<RemoteTask> {
  const { broker, prefix, task } = flags;
  checkNames({ task });
  if (!isBrokerUrl(broker)) throw new Error(`--broker must be ${BROKER_URL_RULE}`);
  if (!/^[^+#\0]+$/.test(prefix)) throw new Error('--prefix must be topic levels without wildcards');
  const login = await readLogin(broker, flags, flagOf);
  const { url, shownUrl, options } = login;
  const client = await mqtt
    .connectAsync(url, { ...options, connectTimeout: CONNECT_TIMEOUT_MS }, false)
    .catch((error) => Promise.reject(new Error(whyUnreached(shownUrl, error))));
  // From here on a failure shows as a gateway that makes no progress.
  client.on('error', () => {});

  const remote = {
    prefix,
    task,
    client,
    login,
    shownUrl,
    inputs: undefined as RemoteTask['inputs'],
    status: undefined as RemoteTask['status'],
    others: [] as string[],
  };
  const [statusTopic, inputsTopic] = [topicOf(remote, 'status'), topicOf(remote, 'inputs')];
  await new Promise<void>((resolve) => {
    setTimeout(resolve, RETAINED_TIMEOUT_MS).unref();
    client.on('message', (topic, payload) => {
      const [name, route] = topic.slice(prefix.length + 1).split('/');
      if (topic === statusTopic) remote.status = readObject(payload);
      else if (topic === inputsTopic) remote.inputs = readObject(payload);
      else if (route === 'inputs' && !remote.others.includes(name)) remote.others.push(name);
      if (remote.status && remote.inputs) resolve();
    });
    client.subscribe([statusTopic, topicOf({ prefix, task: '+' }, 'inputs')], { qos: 1 });
  });
  return remote;
}

export function whyUnserved({ task, shownUrl, inputs, others }: RemoteTask): string {
  if (inputs) return `the gateway of the task ${quote(task)} at ${shownUrl} is offline. Start it again`;
  const cure =
    others.length > 0 ? `It has ${quoteAll(others.toSorted())}` : 'Start "whittle serve" with it, or check --prefix';
  return printable(`no gateway serves the task ${quote(task)} at ${shownUrl}. ${cure}`);
}

function flagOf(key: string): string {
  return `--${key.replace('File', '-file')}`;
}

function whyUnreached(shownUrl: string, { message, code }: { message: string; code?: string | number }): string {
  // Only a broker's own answer has a number.
  if (typeof code === 'number') {
    const cure = 'Set WHITTLE_BROKER_USERNAME and WHITTLE_BROKER_PASSWORD to a credential from "whittle device add"';
    return `the broker at ${shownUrl} turned this client away (${message}). ${cure}`;
  }
  if (/certificate/.test(message)) return `no trusted connection to ${shownUrl} (${message}). Check --ca and --cert`;
  return `no broker answers at ${shownUrl} (${message || code}). Start "whittle serve", or give --broker`;
}

/** Anyone may publish on a topic, so what cannot be read is ignored. */
export function readObject<T extends object>(payload: Uint8Array): T | undefined {
  try {
    const message = decode(payload);
    return typeof message === 'object' && message !== null ? (message as T) : undefined;
  } catch {
    return undefined;
  }
}
