import type { Socket } from 'node:net';
import { range } from 'd3-array';
import type { IClientOptions, IConnackPacket, MqttClient } from 'mqtt';
import { BehaviorSubject, filter, firstValueFrom, from, timeout } from 'rxjs';
import { PAYLOAD_BYTES_MAX } from '../../protocol/messages.ts';
import { asBuffer, type Inbox, type Link, type Logger } from '../link.ts';
import { excessOf, IN_FLIGHT_MAX, lackBehind, lackIn, termsOf } from './broker-terms.ts';
import type { Login } from './login.ts';
import { Retainer } from './retainer.ts';

export interface ClientLink extends Link {
  /** Resolves when the broker has first granted the subscriptions. */
  readonly ready: Promise<unknown>;
  /** Subscribes to these in place of the present filters. Without a connection, the next one does. */
  follow(filters: string[]): Promise<void>;
  close(): Promise<void>;
}

export interface Subscriber {
  filters: string[];
  inbox: Inbox;
  logger: Logger;
  /** The broker has ended, or forgotten the gateway, so the wills of devices that died will never come. */
  onWillsLost?(): void;
}

/** How long a broker keeps messages for a gateway that is away. */
const SESSION_EXPIRY_SECONDS = 7 * 24 * 3600;
/** AWS IoT takes no more in one SUBSCRIBE or UNSUBSCRIBE. */
const FILTERS_AT_ONCE = 8;
/** An MQTT 5 broker discards what is larger. Up to this, a device is told that its message is too large. */
const PACKET_BYTES_MAX = 4 * PAYLOAD_BYTES_MAX;
const CONNECT_TIMEOUT_MS = 10_000;
/** A broker that has frozen is given up after one and a half times this. */
const KEEPALIVE_SECONDS = 20;
/** How long a broker has to close its side. */
const HANG_UP_MS = 1000;
/** Past this many unsent bytes, predictions and errors are dropped. */
const UNSENT_BYTES_MAX = 16 * 2 ** 20;

/** Connects with a session that outlives the gateway: over MQTT 5 or, where the broker refuses that, 3.1.1. */
export async function connectBroker(
  { url, shownUrl, options }: Login,
  session: Pick<IClientOptions, 'clientId' | 'will'>,
  subscriber: Subscriber,
): Promise<ClientLink> {
  const { default: mqtt } = await import('mqtt');
  let cause = '';
  let lack: string | undefined;
  for (const protocolVersion of [5, 4] as const) {
    const client = mqtt.connect(url, {
      ...options,
      ...session,
      protocolVersion,
      clean: false,
      resubscribe: false,
      reconnectOnConnackError: true,
      keepalive: KEEPALIVE_SECONDS,
      connectTimeout: CONNECT_TIMEOUT_MS,
      properties: {
        sessionExpiryInterval: SESSION_EXPIRY_SECONDS,
        // Mosquitto queues what it may not send yet, and drops what exceeds its queue.
        receiveMaximum: IN_FLIGHT_MAX,
        maximumPacketSize: PACKET_BYTES_MAX,
      },
    });
    const link = adoptClient(client, subscriber);
    const failed = new Promise<never>((_, reject) => {
      client.once('error', reject).once('close', () => reject(new Error('it closed the connection')));
    });
    try {
      await Promise.race([link.ready, failed]);
      lack = lackIn(termsOf(client));
      if (lack) throw new Error(lack);
    } catch (error) {
      lack ??= lackBehind(error);
      cause = lack || (error as Error).message || ((error as NodeJS.ErrnoException).code ?? 'no reason given');
      await client.on('error', () => {}).endAsync(true);
      // MQTT 3.1.1 would lack the same, and could not say so.
      if (lack) break;
      continue;
    }
    client.on('error', (error) =>
      subscriber.logger.warn({ cause: lackBehind(error) ?? error.message }, 'broker error'),
    );
    client.on('offline', () => subscriber.logger.warn({}, 'lost the broker, reconnecting'));
    return { ...link, close: () => link.close().then(() => hangUp(client)) };
  }
  throw new Error(`cannot use the broker at ${shownUrl}: ${cause}`);
}

/** Works through a client that someone else owns, and leaves it open and as it was. */
export function adoptClient(
  client: MqttClient,
  { filters: first, inbox, logger, onWillsLost }: Subscriber,
): ClientLink {
  let filters = first;
  /** A session keeps a subscription until it is told otherwise. */
  let unwanted: string[] = [];
  const subscribed$ = new BehaviorSubject(false);
  const connected$ = subscribed$.pipe(filter(Boolean));
  const retainer = new Retainer(client, logger);
  let isKnownDown = false;
  const restore = acknowledgeAfterStoring(client, inbox);

  function dropUnwanted(): void {
    for (const some of inGroups(unwanted.splice(0))) client.unsubscribe(some, () => {});
  }

  function subscribe(wanted: string[]): Promise<unknown> {
    return Promise.all(inGroups(wanted).map((some) => client.subscribeAsync(some, { qos: 1 })));
  }

  function onError({ code }: Error & { code?: unknown }): void {
    if (code !== 'ECONNREFUSED' || isKnownDown) return;
    isKnownDown = true;
    onWillsLost?.();
  }

  function onConnect(connack?: IConnackPacket): void {
    if (connack?.sessionPresent === false) onWillsLost?.();
    isKnownDown = false;
    dropUnwanted();
    (client.stream as Partial<Socket>).setNoDelay?.(true);
    subscribe(filters).then(
      () => subscribed$.next(client.connected),
      ({ message }) => logger.error({ cause: message, filters }, 'the broker refused a subscription'),
    );
  }
  const onClose = (): void => subscribed$.next(false);
  client.on('connect', onConnect).on('close', onClose).on('error', onError);
  if (client.connected) onConnect();

  const unanswered = (): never => {
    throw new Error(`the broker granted no subscription to ${filters[0]} within ${CONNECT_TIMEOUT_MS / 1000} s`);
  };
  return {
    connected$,
    isConnected: () => subscribed$.value,
    get ready() {
      return firstValueFrom(connected$.pipe(timeout({ first: CONNECT_TIMEOUT_MS, with: unanswered })));
    },
    async follow(next) {
      const added = next.filter((each) => !filters.includes(each));
      unwanted = [...unwanted, ...filters].filter((each) => !next.includes(each));
      filters = next;
      if (!client.connected) return;
      dropUnwanted();
      if (added.length === 0) return;
      const granted$ = from(subscribe(added)).pipe(timeout(CONNECT_TIMEOUT_MS));
      await firstValueFrom(granted$).catch(({ message }) => {
        throw new Error(`the broker granted no subscription to ${added.join(', ')}: ${message}`);
      });
    },
    send(topic, payload) {
      const hasRoom = client.connected && client.stream.writableLength < UNSENT_BYTES_MAX;
      // No callback: mqtt.js would add a `drain` listener for each one while the socket is full.
      if (hasRoom && !client.disconnecting && !excessOf(termsOf(client), topic, payload))
        client.publish(topic, asBuffer(payload));
    },
    retain: (topic, payload) => retainer.retain(topic, payload),
    deliver: (topic, payload) => retainer.retain(topic, payload, false),
    refusalOf: (topic) => retainer.refusalOf(topic),
    async close() {
      client.off('connect', onConnect).off('close', onClose).off('error', onError);
      retainer.close();
      restore();
    },
  };
}

function inGroups(filters: readonly string[]): string[][] {
  return range(0, filters.length, FILTERS_AT_ONCE).map((first) => filters.slice(first, first + FILTERS_AT_ONCE));
}

/** In good order where that is possible, so that the will is not sent. */
async function hangUp(client: MqttClient): Promise<void> {
  const isIdle = client.connected && Object.keys(client.outgoing).length === 0;
  const timer = setTimeout(() => client.stream.destroy(), HANG_UP_MS);
  await client.endAsync(!isIdle).finally(() => clearTimeout(timer));
}

const ACKNOWLEDGED_LATER = new Error('acknowledged once it is stored');

/**
 * mqtt.js acknowledges when `handleMessage` calls back, and reads nothing more until then, which would mean one commit
 * for each message. Calling back with an error holds the acknowledgement and goes on reading; the private `_sendPacket`
 * sends it later. That is why the version of mqtt.js is pinned.
 */
function acknowledgeAfterStoring(client: MqttClient, inbox: Inbox): () => void {
  const original = client.handleMessage;
  client.handleMessage = (packet, done) => {
    // A retained sample comes again with every subscription, and was stored when it was first sent.
    const stored = packet.retain ? undefined : inbox(packet.topic, packet.payload as Buffer);
    if (!stored) return original.call(client, packet, done);
    const { stream } = client;
    const acknowledge = (): void => {
      // On a later connection the same number may mean another message.
      if (packet.qos !== 1 || client.stream !== stream || !client.connected) return;
      (client as unknown as { _sendPacket(packet: object): void })._sendPacket({
        cmd: 'puback',
        messageId: packet.messageId,
        reasonCode: 0,
      });
    };
    // A message that could not be stored stays unacknowledged, and the broker sends it again.
    stored.then(acknowledge, () => {});
    return done(packet.qos === 1 ? ACKNOWLEDGED_LATER : undefined);
  };
  return () => {
    client.handleMessage = original;
  };
}
