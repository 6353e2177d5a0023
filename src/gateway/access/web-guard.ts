// What keeps other people's web pages, and callers without the token, away from the HTTP port.
import { timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { hashOf } from './credentials-file.ts';

export interface AllowedCallers {
  /** The names that the gateway goes by, beyond its addresses and the machine's own name. */
  hosts: readonly string[];
  /** Web pages, beyond the gateway's own, that may call it. */
  origins: readonly string[];
}

export const WEB_REFUSALS = {
  host: 'the gateway does not go by this host name: add it to http.hosts',
  origin: 'this web page may not call the gateway: add it to http.origins',
  token: 'this needs the operator token, as "Authorization: Bearer TOKEN"',
};

export function createWebGuard({
  hosts,
  origins,
}: AllowedCallers): (headers: IncomingHttpHeaders) => 'host' | 'origin' | undefined {
  const names = new Set(['localhost', hostname(), `${hostname()}.local`, ...hosts].map((name) => name.toLowerCase()));
  return ({ host = '', origin }) => {
    // A page can point its own name at this machine, and is then of the same origin. Only this header gives it away.
    const name = host.toLowerCase().replace(/:\d+$/, '');
    if (!names.has(name) && !isIP(name.replace(/^\[(.*)\]$/, '$1'))) return 'host';
    // Browsers let any page open a WebSocket or post a form to loopback, and say only here which page it is.
    if (origin === undefined || origins.includes(origin)) return undefined;
    return origin.toLowerCase().replace(/^(http|ws)s?:\/\//, '') === host.toLowerCase() ? undefined : 'origin';
  };
}

export function needsToken(path: string): boolean {
  return /^\/(api|metrics)(\/|$)/.test(path);
}

export function bearsToken(authorization: string | undefined, token: string): boolean {
  const given = authorization?.match(/^Bearer +(\S+)$/i)?.[1];
  return given !== undefined && timingSafeEqual(hashOf(given), hashOf(token));
}
