import { createServer, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { createServer as createTlsServer } from 'node:tls';
import { Aedes, type Client, type PublishPacket } from 'aedes';
import { writeToStream } from 'mqtt-packet';
import { NEVER, of } from 'rxjs';
import { PAYLOAD_BYTES_MAX } from '../../protocol/messages.ts';
import { DEFAULT_PREFIX } from '../../protocol/topics.ts';
import { ANONYMOUS } from '../access/roles.ts';
import { Rules } from '../access/rules.ts';
import { asBuffer, type Inbox, type Link } from '../link.ts';
import { leaveSessionsAlone, pauseUntilAdmitted, takeAnyFilter } from './broker/aedes-repairs.ts';
import { type Access, Authoriser, type Peer } from './broker/authoriser.ts';
import { isFirstCopy } from './broker/copies.ts';
import { BROKER_LIMITS, type BrokerLimits } from './broker/limits.ts';
import { wasDiscarded } from './broker/packet-sizes.ts';
import type { ClientPatience } from './broker/patience.ts';
import { persistenceOf } from './broker/persistence.ts';
import { bytesOfProperties, forwardedOf } from './broker/properties.ts';
import { Retained } from './broker/retained.ts';
import { Sessions } from './broker/sessions.ts';
import { SocketLimiter } from './broker/socket-limiter.ts';
import { PACKET_OVERHEAD_BYTES } from './broker-terms.ts';
import { Incidents } from './incidents.ts';
import { listen, stopListening } from './listen.ts';
import { certificateOf, type ServerTls, serverOptionsOf } from './tls.ts';

export interface EmbeddedBroker extends Link {
  readonly url: string;
  /** Takes a connection that came some other way, such as a WebSocket. */
  handle(connection: Duplex, peer: Peer): void;
  close(): Promise<void>;
}

export interface BrokerOptions {
  host: string;
  port: number;
  tls?: ServerTls;
  /** Without it, a plain broker that serves no task and asks for no credentials. */
  access?: Access;
  limits?: Partial<BrokerLimits>;
}

/** What the inbox gets for a payload that was too large, so that it is refused and counted like any bad message. */
const TOO_LARGE = new Uint8Array(PAYLOAD_BYTES_MAX + 1);

/** MQTT 3.1.1 cannot refuse a publish, and a client that is cut off sends it again. So it goes where nobody may read. */
const NOWHERE = { topic: '$SYS/refused', payload: Buffer.alloc(0), retain: false };

/** Why aedes itself refuses a connection, by the code of its answer. */
const PROTOCOL_REFUSALS: Record<number, string> = {
  2: 'its client id is too long, or is empty although it asks for a session. Give it a short one',
  130: 'its CONNECT breaks the rules of MQTT 5',
  140: 'it asks for enhanced authentication. Give it a user name and a password',
};

export async function startBroker(inbox: Inbox, options: BrokerOptions): Promise<EmbeddedBroker> {
  const { host, port, tls, access = openAccess() } = options;
  const { incidents, rules } = access;
  const limits = { ...BROKER_LIMITS, ...options.limits };
  const sessions = new Sessions(limits, incidents);
  const retained = new Retained(limits);
  const authoriser = new Authoriser(access, limits, sessions);

  /** Changes the packet to what may be relayed. Gives a promise when the gateway has to store it first. */
  function take(client: Client, packet: PublishPacket): Promise<unknown> | undefined {
    const { topic, retain } = packet;
    const payload = packet.payload as Buffer;
    if (!authoriser.mayPublish(client, topic)) return void Object.assign(packet, NOWHERE);
    if (wasDiscarded(payload)) {
      incidents.note('publishesRefused', 'size', { ...authoriser.about(client), topic });
      Object.assign(packet, NOWHERE);
      return inbox(topic, TOO_LARGE);
    }
    packet.retain = false;
    if (packet.properties) packet.properties = forwardedOf(packet.properties);
    if (retain && !rules.isOfTask(topic) && !retained.keepForClient(packet)) {
      incidents.note('dropped', 'retained', { ...authoriser.about(client), topic });
    }
    return inbox(topic, payload, patienceOf(client));
  }

  // The cache is a Buffer for each of 65,536 numbers, which takes 7 MB and lengthens every full collection.
  writeToStream.cacheNumbers = false;
  const aedes = await Aedes.createBroker({
    concurrency: 0,
    connectTimeout: limits.connectMs,
    maxClientsIdLength: 256,
    // Of wills that are delayed. Beyond it they are published at once.
    pendingSessionsLimit: limits.sessions,
    persistence: persistenceOf(sessions, retained),
    preConnect(client, packet, done) {
      pauseUntilAdmitted(client);
      authoriser.readConnect(client, packet);
      limiterOf(client).limitInFlight(packet.properties?.receiveMaximum);
      done(null, true);
    },
    authenticate(client, _username, _password, done) {
      const refusal = authoriser.authenticate(client);
      done(refusal, !refusal);
    },
    // Aedes acknowledges as soon as this hook returns, so the hook is where a message is stored.
    authorizePublish(client, packet, done) {
      const stored = take(client as Client, packet);
      if (!stored) return done(null);
      // To an error aedes would answer "not authorised" in MQTT 5, which is final. A client that is cut off sends it again.
      const cutOff = (error: Error): void => {
        client?.conn.destroy();
        done(error);
      };
      stored.then(() => {
        patienceOf(client)?.noteStored();
        done(null);
      }, cutOff);
    },
    authorizeSubscribe: (client, wanted, done) => done(null, authoriser.subscribe(client, wanted) ? wanted : null),
    authorizeForward: (client, packet) =>
      isFirstCopy(client, packet) && authoriser.mayRead(client, packet.topic) && isSmallEnough(packet, client)
        ? packet
        : null,
  });
  leaveSessionsAlone(aedes);
  aedes.on('ack', (_, client) => limiterOf(client).acknowledge());
  aedes.on('connackSent', (connack, client) => {
    const cause = PROTOCOL_REFUSALS[connack.reasonCode ?? connack.returnCode ?? 0];
    if (cause) incidents.note('connectionsRefused', 'protocol', { ...authoriser.about(client), cause });
  });
  aedes.on('unsubscribe', (filters, client) => {
    for (const filter of filters) authoriser.unsubscribe(client, filter);
  });
  const reviewing = access.credentials.changed$.subscribe(() => authoriser.review());

  const connections = new Set<Duplex>();
  function handle(connection: Duplex, peer: Peer): void {
    if (aedes.closed || connections.size >= limits.connections) {
      if (!aedes.closed) incidents.note('connectionsRefused', 'limit', { address: peer.address });
      return void connection.destroy();
    }
    const limiter = new SocketLimiter(connection, limits, (cause) => {
      if (cause === 'size') incidents.note('connectionsRefused', 'size', authoriser.about(client));
      else incidents.note('dropped', 'subscriber', authoriser.about(client));
    });
    const client: Client = aedes.handle(limiter);
    takeAnyFilter(client, NOWHERE.topic);
    authoriser.register(client, peer);
    connections.add(limiter);
    limiter.once('close', () => {
      connections.delete(limiter);
      authoriser.disconnect(client);
    });
  }

  const accept = (socket: Socket): void =>
    handle(socket, { address: socket.remoteAddress, certificate: certificateOf(socket) });
  const server: Server = tls
    ? createTlsServer({ ...serverOptionsOf(tls), noDelay: true, handshakeTimeout: limits.connectMs }, accept).on(
        'tlsClientError',
        ({ code }: NodeJS.ErrnoException, socket) => {
          incidents.note('connectionsRefused', 'tls', { address: socket.remoteAddress, cause: code });
          socket.destroy();
        },
      )
    : createServer({ noDelay: true }, accept);
  // These include sockets that are still shaking hands.
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  server.maxConnections = limits.connections;
  server.on('drop', (peer) => incidents.note('connectionsRefused', 'limit', { address: peer?.remoteAddress }));

  async function close(): Promise<void> {
    reviewing.unsubscribe();
    const stopped = stopListening(server);
    // One turn lets what was just published reach the sockets.
    await nextTurn();
    await new Promise<void>((resolve) => aedes.close(resolve));
    sessions.close();
    for (const connection of [...connections, ...sockets]) connection.destroy();
    await stopped;
  }

  function publish(topic: string, payload: Uint8Array, qos: 0 | 1, retain = false): void {
    aedes.publish({ cmd: 'publish', topic, payload: asBuffer(payload), qos, retain, dup: false }, () => {});
  }

  async function deliver(topic: string, payload: Uint8Array, retain = false): Promise<boolean> {
    // A turn of the event loop on each side keeps it in order with messages at QoS 0, and aedes has retained it by then.
    await nextTurn();
    publish(topic, payload, 1, retain);
    await nextTurn();
    return true;
  }

  try {
    const url = `${tls ? 'mqtts' : 'mqtt'}://${await listen(server, { host, port, flag: '--mqtt-port' })}`;
    return {
      url,
      handle,
      close,
      deliver,
      retain: (topic, payload) => deliver(topic, payload, true),
      connected$: of(true),
      isConnected: () => true,
      send: (topic, payload) => publish(topic, payload, 0),
    };
  } catch (error) {
    await close();
    throw error;
  }
}

function limiterOf(client: Client): SocketLimiter {
  return client.conn as SocketLimiter;
}

/** A will may outlive its client. */
function patienceOf(client: Client | null): ClientPatience | undefined {
  return client ? limiterOf(client).patience : undefined;
}

/** MQTT 5 has a broker discard what is larger than the client takes. */
function isSmallEnough({ topic, payload, properties }: PublishPacket, { maximumPacketSize }: Client): boolean {
  if (!maximumPacketSize) return true;
  return (
    Buffer.byteLength(topic) + payload.length + bytesOfProperties(properties) + PACKET_OVERHEAD_BYTES <=
    maximumPacketSize
  );
}

function openAccess(): Access {
  return {
    credentials: { identify: () => ANONYMOUS, knows: () => false, changed$: NEVER },
    rules: new Rules({ prefix: DEFAULT_PREFIX, tasks: [], birthTopics: [] }),
    incidents: new Incidents({ warn() {} }),
  };
}
