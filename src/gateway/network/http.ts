import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Duplex } from 'node:stream';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { type AllowedCallers, bearsToken, createWebGuard, needsToken, WEB_REFUSALS } from '../access/web-guard.ts';
import type { Peer } from './broker/authoriser.ts';
import { BROKER_LIMITS } from './broker/limits.ts';
import type { Incidents } from './incidents.ts';
import { listen, stopListening } from './listen.ts';
import { namesOf, type ServerTls, serverOptionsOf } from './tls.ts';
import { tunnelRoutes } from './tunnels.ts';
import { acceptWebSocket } from './websocket.ts';

export interface HttpOptions extends AllowedCallers {
  host: string;
  port: number;
  /** How the user picks another port. */
  flag?: string;
  tls?: ServerTls;
  routes: Hono;
  operatorToken: string;
  incidents: Incidents;
  /** Takes each WebSocket as an MQTT connection. Absent when the broker is elsewhere. */
  onSocket?: (connection: Duplex, peer: Peer) => void;
  /** How many of those the broker takes. */
  socketsMax?: number;
}

export interface HttpServer {
  url: string;
  close(): Promise<void>;
}

/** Connections that the port takes beyond the broker's, so that a full broker does not lock the operator out. */
const REQUESTS_MAX = 1000;

type Refusal = keyof typeof WEB_REFUSALS;

export async function startHttp(options: HttpOptions): Promise<HttpServer> {
  const { host, port, tls, origins, routes, operatorToken, incidents, onSocket } = options;
  const guard = createWebGuard({ origins, hosts: [host, ...options.hosts, ...(tls ? namesOf(tls.cert) : [])] });

  function refuse(reason: Refusal, { socket, headers }: IncomingMessage): { error: string } {
    incidents.note('requestsRefused', reason, {
      address: socket.remoteAddress,
      host: headers.host,
      origin: headers.origin,
    });
    return { error: WEB_REFUSALS[reason] };
  }

  const served = new Hono<{ Bindings: HttpBindings }>();
  if (onSocket) served.route('/tunnel', tunnelRoutes(onSocket));
  served.all('*', (context) => routes.fetch(context.req.raw, context.env));

  // The guard is a Hono app too, so that it and the routes cannot read one path in two ways.
  const guarded = new Hono<{ Bindings: HttpBindings }>().all('*', (context) => {
    const { incoming } = context.env;
    const refusal = guard(incoming.headers);
    if (refusal) return context.json(refuse(refusal, incoming), 403);
    if (needsToken(context.req.path) && !bearsToken(incoming.headers.authorization, operatorToken)) {
      return context.json(refuse('token', incoming), 401, { 'www-authenticate': 'Bearer' });
    }
    return served.fetch(context.req.raw, context.env);
  });

  function upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => {});
    const refusal = guard(request.headers);
    const connection = !refusal && acceptWebSocket(request, socket, head);
    if (connection) onSocket?.(connection, { address: request.socket.remoteAddress });
    else if (refusal) turnAway(socket, 401, refuse(refusal, request));
    else turnAway(socket, 400, { error: 'this port upgrades only to a WebSocket, of version 13' });
  }

  const listener = getRequestListener(guarded.fetch, { overrideGlobalObjects: false });
  const server = tls
    ? createSecureServer({ ...serverOptionsOf(tls), noDelay: true }, listener)
    : createServer({ noDelay: true }, listener);
  server.maxConnections = (options.socketsMax ?? BROKER_LIMITS.connections) + REQUESTS_MAX;
  if (onSocket) server.on('upgrade', upgrade);
  const authority = await listen(server, { host, port, flag: options.flag ?? '--http-port' });
  return {
    url: `${tls ? 'https' : 'http'}://${authority}`,
    close() {
      const stopped = stopListening(server);
      server.closeAllConnections();
      return stopped;
    },
  };
}

function turnAway(socket: Duplex, status: number, answer: object): void {
  const body = JSON.stringify(answer);
  const headers = `Connection: close\r\nContent-Type: application/json\r\nContent-Length: ${Buffer.byteLength(body)}`;
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`, () => socket.destroy());
}
