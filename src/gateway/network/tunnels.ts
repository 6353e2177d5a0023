// MQTT over plain requests, for a browser that is refused a WebSocket. The broker sees one more connection.
import { randomBytes } from 'node:crypto';
import { Duplex } from 'node:stream';
import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { Peer } from './broker/authoriser.ts';

const TUNNELS_MAX = 256;
const POST_BYTES_MAX = 256 * 1024;
const POLL_MS = 20_000;
/** A tunnel that nobody has polled for this long has lost its other end. */
const ABANDONED_MS = POLL_MS + 10_000;

class Tunnel extends Duplex {
  /** The broker's next bytes. It is not asked for more until they are fetched, as with a socket that is full. */
  #offer: { bytes: Buffer; taken(): void } | undefined;
  #wakePoll = (): void => {};
  #wakePost = (): void => {};
  readonly #abandonment = setTimeout(() => this.destroy(), ABANDONED_MS);

  /** Resolves once the broker has room for more, and with false if the last post is still waiting for that. */
  async post(bytes: Uint8Array): Promise<boolean> {
    if (this.readableLength > POST_BYTES_MAX) return false;
    await new Promise<void>((resolve) => {
      this.#wakePost = resolve;
      if (this.push(bytes) || this.destroyed) resolve();
    });
    return true;
  }

  /** Empty when nothing came in time. */
  async poll(): Promise<Buffer> {
    this.#abandonment.refresh();
    this.#wakePoll();
    if (!this.#offer) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, POLL_MS);
        this.#wakePoll = () => resolve(clearTimeout(timer));
      });
    }
    const offer = this.#offer;
    this.#offer = undefined;
    offer?.taken();
    return offer?.bytes ?? Buffer.alloc(0);
  }

  override _read(): void {
    this.#wakePost();
  }

  override _writev(chunks: { chunk: Buffer }[], taken: () => void): void {
    this.#offer = { bytes: Buffer.concat(chunks.map(({ chunk }) => chunk)), taken };
    this.#wakePoll();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    clearTimeout(this.#abandonment);
    this.#wakePoll();
    this.#wakePost();
    done(error);
  }
}

export function tunnelRoutes(onSocket: (connection: Duplex, peer: Peer) => void): Hono<{ Bindings: HttpBindings }> {
  const tunnels = new Map<string, Tunnel>();
  const gone = { error: 'the tunnel is closed' };
  return new Hono<{ Bindings: HttpBindings }>()
    .post('/', (context) => {
      if (tunnels.size >= TUNNELS_MAX) return context.json({ error: `at most ${TUNNELS_MAX} tunnels are open` }, 503);
      const [id, tunnel] = [randomBytes(16).toString('hex'), new Tunnel()];
      tunnels.set(
        id,
        tunnel.once('close', () => tunnels.delete(id)),
      );
      onSocket(tunnel, { address: context.env.incoming.socket.remoteAddress });
      return context.json({ id }, 201);
    })
    .post('/:id', bodyLimit({ maxSize: POST_BYTES_MAX }), async (context) => {
      const isTaken = await tunnels.get(context.req.param('id'))?.post(new Uint8Array(await context.req.arrayBuffer()));
      return isTaken ? context.body(null, 204) : context.json(gone, 410);
    })
    .get('/:id', async (context) => {
      const bytes = await tunnels.get(context.req.param('id'))?.poll();
      return bytes
        ? context.body(new Uint8Array(bytes), 200, { 'cache-control': 'no-store' })
        : context.json(gone, 410);
    });
}
