import mqtt, { type IClientOptions, type ISubscriptionMap, type MqttClient } from 'mqtt';
import type { PresenceMessage } from '../../src/protocol/messages.ts';
import { topicOf } from '../../src/protocol/topics.ts';
import type { Publish } from './outbox.ts';
import { demand, type Identity } from './settings.ts';
import type { DeviceOptions } from './types.ts';

export interface LinkListener {
  connected(): void;
  disconnected(): void;
  failed(error: Error): void;
  modelArrived(payload: Uint8Array): void;
  modeArrived(payload: Uint8Array): void;
  errorArrived(payload: Uint8Array): void;
  /** Without it, the link does not ask for the task's status. */
  statusArrived?(payload: Uint8Array): void;
}

/** A device's MQTT connection. */
export interface Link {
  readonly online: boolean;
  publish: Publish;
  /** `gracefully` tells the broker goodbye. Otherwise the socket is cut, and the broker publishes the will. */
  close(gracefully: boolean): Promise<void>;
}

type Transport = Pick<DeviceOptions, 'url' | 'secret' | 'mqtt' | 'client'>;

const URL_PATTERN = /^(mqtts?|wss?|tcp|ssl|tls):\/\/./;
const RECONNECT_MS = 1000;
const KEEPALIVE_SECONDS = 30;

/** Connects in the background, and again whenever the connection is lost. The listener hears nothing before it returns. */
export function openLink(transport: Transport, identity: Identity, listener: LinkListener): Link {
  const client = clientOf(transport, identity);
  const modelTopic = topicOf(identity, 'models', identity.profile);
  const errorTopic = topicOf(identity, 'errors', identity.device);
  const modeTopic = topicOf(identity, 'down/mode', identity.device);
  const personalTopic = topicOf(identity, 'down/model', identity.device);
  const statusTopic = topicOf(identity, 'status');
  const ownTopics = [errorTopic, modeTopic, personalTopic, ...(listener.statusArrived ? [statusTopic] : [])];
  let online = false;
  let closed = false;

  function onConnect(): void {
    if (online || closed) return;
    online = true;
    // With Nagle's algorithm each acknowledgement takes some 40 ms. A WebSocket has no such switch.
    (client.stream as { setNoDelay?(noDelay: boolean): void }).setNoDelay?.(true);
    // Without `resubscribe`, mqtt.js skips a topic that a shared client already has, and no retained release comes.
    const own = Object.fromEntries(ownTopics.map((topic) => [topic, { qos: 0 }]));
    const topics = { [modelTopic]: { qos: 1 }, ...own, resubscribe: true } as ISubscriptionMap;
    client.subscribe(topics, (error) => error && !closed && listener.failed(error));
    listener.connected();
  }

  function onClose(): void {
    if (!online) return;
    online = false;
    listener.disconnected();
  }

  function onMessage(topic: string, payload: Uint8Array): void {
    if (topic === modelTopic || topic === personalTopic) listener.modelArrived(payload);
    else if (topic === modeTopic) listener.modeArrived(payload);
    else if (topic === errorTopic) listener.errorArrived(payload);
    else if (topic === statusTopic) listener.statusArrived?.(payload);
  }

  client.on('connect', onConnect).on('close', onClose).on('error', listener.failed).on('message', onMessage);
  queueMicrotask(() => client.connected && onConnect());

  return {
    get online() {
      return online;
    },
    publish({ topic, payload }, done) {
      // mqtt.js asks for a Buffer, which browsers lack, but writes any bytes.
      client.publish(topic, payload as Parameters<MqttClient['publish']>[1], { qos: 1 }, (error) => {
        done(!error);
        if (error && !closed) listener.failed(error);
      });
    },
    async close(gracefully) {
      closed = true;
      client.off('connect', onConnect).off('close', onClose).off('error', listener.failed).off('message', onMessage);
      // The model's topic stays on a borrowed client, since another device may share it.
      if (transport.client) client.unsubscribe(ownTopics, () => {});
      else await end(client, gracefully);
      onClose();
    },
  };
}

/** The caller's own client, or a new one that has the device's will and keeps trying. */
export function clientOf({ url, secret, mqtt: options, client }: Transport, identity: Identity): MqttClient {
  if (client) {
    if (url !== undefined || secret !== undefined || options)
      throw new TypeError('give either url and mqtt, or a client of your own');
    return client;
  }
  const shownUrl = url === undefined ? url : String(url).replace(/^(\w*:\/\/)?.*@/s, '$1');
  demand(typeof url === 'string' && URL_PATTERN.test(url), 'url', 'like mqtt://host:1883 or ws://host:8080', shownUrl);
  if (secret !== undefined && typeof secret !== 'string') throw new TypeError('secret must be a string');
  const login = secret && { username: identity.device, password: secret.trim() };
  return mqtt.connect(url, {
    ...defaultsOf(identity),
    ...login,
    ...options,
    will: willOf(identity),
    resubscribe: false,
  });
}

function defaultsOf({ prefix, task, device }: Identity): IClientOptions {
  return {
    // Under a steady id a restarted device displaces its dead connection, whose will would otherwise come later.
    clientId: `${prefix}:${task}:${device}`,
    keepalive: KEEPALIVE_SECONDS,
    reconnectPeriod: RECONNECT_MS,
    reconnectOnConnackError: true,
  };
}

function willOf(identity: Identity): IClientOptions['will'] {
  const payload = JSON.stringify({ online: false } satisfies PresenceMessage);
  return { topic: topicOf(identity, 'up/presence', identity.device), payload, qos: 1, retain: false };
}

/** mqtt.js would wait for ever for an acknowledgement that is still due, so it is asked to be polite only without one. */
export function end(client: MqttClient, gracefully: boolean): Promise<void> {
  const idle = client.connected && Object.keys(client.outgoing).length === 0;
  return new Promise((resolve) => client.end(!(gracefully && idle), () => resolve()));
}
