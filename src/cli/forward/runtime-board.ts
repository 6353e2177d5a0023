// A board that runs the C runtime. It is the device, and this carries its messages up and its releases down.
import { Outbox } from '../../../devices/js/outbox.ts';
import { OUTBOX_BYTES } from '../../../devices/js/settings.ts';
import { encode } from '../../protocol/encoding.ts';
import type { PredictionMessage, RunningMessage } from '../../protocol/messages.ts';
import { encodeFrame, type FrameKind, readMessage } from '../../protocol/serial.ts';
import { type Route, topicOf } from '../../protocol/topics.ts';
import { quote } from '../../recordings/errors.ts';
import { readObject } from '../remote-task.ts';
import type { Board, Surroundings } from './board.ts';
import type { Opening } from './port.ts';

/** The board's own prefix and name give way to the command's. Its task cannot, since it checks every release for it. */
const TOPIC = /\/(?<task>[^/]+)\/(?:(?<data>samples|labels)\/[^/]+|up\/[^/]+\/(?<report>\w+))$/;
/** These describe the present, so they are not kept for a broker that is away. */
const FLEETING = ['up/hello', 'up/presence', 'up/release', 'up/prediction', 'up/chunk'];
const ASKING_MS = 1000;

export class RuntimeBoard implements Board {
  readonly #surroundings: Surroundings;
  readonly #outbox: Outbox;
  #write: Opening['write'];
  /** The gateway has to hear a hello and then the running release, and noise may take either. */
  #greeting: 'awaited' | 'begun' | 'heard' = 'awaited';
  #askedMs = -Infinity;
  #running: number | null | undefined;
  readonly counts = { frames: 0 };

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
    const { client, remote, flags } = surroundings;
    this.#outbox = new Outbox(({ topic, payload }, done) => {
      client.publish(topic, Buffer.from(payload), { qos: 1 }, (error) => done(!error));
    }, OUTBOX_BYTES);
    const chunks = topicOf(remote, 'down/chunk', flags.device);
    const connected = (): void => {
      client.subscribe({ [chunks]: { qos: 0 } });
      this.#greeting = 'awaited';
      this.#outbox.setOnline(true);
    };
    client.on('connect', connected).on('close', () => this.#outbox.setOnline(false));
    client.on('message', (topic, payload) => topic === chunks && this.#write?.(encodeFrame('chunk', payload)));
    if (client.connected) connected();
  }

  get delivery(): Board['delivery'] {
    return this.#outbox.counts;
  }

  take(kind: FrameKind | undefined, content: Uint8Array, write: Opening['write']): void {
    this.#write = write;
    this.counts.frames++;
    if (kind === 'message') this.#relay(readMessage(content));
    // A greeting that has begun is not asked for again, unless the board shows that it is done with it.
    if (this.#greeting === 'heard' || (this.#greeting === 'begun' && kind === 'message')) return;
    if (performance.now() - this.#askedMs < ASKING_MS) return;
    this.#askedMs = performance.now();
    if (this.#surroundings.client.connected) write?.(encodeFrame('greet'));
  }

  async unplug(): Promise<void> {
    if (this.#greeting !== 'awaited') this.#report('up/presence', encode({ online: false }, 'json'));
    [this.#write, this.#greeting, this.#running] = [undefined, 'awaited', undefined];
  }

  ready(): Promise<void> {
    return this.#outbox.ready();
  }

  flush(): Promise<void> {
    return this.#outbox.flushed();
  }

  async close(): Promise<void> {
    this.#outbox.abandon();
  }

  #relay({ topic, payload }: ReturnType<typeof readMessage>): void {
    const { remote, flags, screen } = this.#surroundings;
    const { task, data, report } = TOPIC.exec(topic)?.groups ?? {};
    if (task === undefined) {
      screen.warn(`the board published on ${quote(topic)}, which is no topic of a device`);
      return;
    }
    if (task !== remote.task) {
      throw new Error(
        `the board's firmware is for the task ${quote(task)}, and would refuse every release of ${quote(remote.task)}. Change its identity, or --task`,
      );
    }
    const route = (data ?? `up/${report}`) as Route;
    if (!FLEETING.includes(route)) {
      const message = route === 'samples' && screen.label !== null ? readObject(payload) : undefined;
      const labelled = message ? encode({ ...message, label: screen.label }, 'msgpack') : payload;
      this.#outbox.add({ topic: topicOf(remote, route, flags.device), payload: labelled });
      return;
    }
    if (route === 'up/prediction') screen.predict(readObject<PredictionMessage>(payload));
    if (route === 'up/release') this.#showRelease(readObject<RunningMessage>(payload));
    if (!this.#report(route, payload)) return;
    if (route === 'up/hello') this.#greeting = 'begun';
    if (route === 'up/release' && this.#greeting === 'begun') {
      this.#greeting = 'heard';
      this.#write?.(encodeFrame('welcome'));
    }
  }

  #report(route: Route, payload: Uint8Array): boolean {
    const { client, remote, flags } = this.#surroundings;
    if (client.connected) client.publish(topicOf(remote, route, flags.device), Buffer.from(payload));
    return client.connected;
  }

  #showRelease({ running = null, refused, offered }: Partial<RunningMessage> = {}): void {
    const { screen } = this.#surroundings;
    const cure = 'See "Refused releases" in docs/devices.md';
    if (refused) screen.warn(`the board refused release ${offered ?? 'on offer'} (${refused}). ${cure}`);
    if (running === this.#running) return;
    this.#running = running;
    screen.say(
      running === null ? 'The board runs Whittle, and has no model yet.' : `The board runs release ${running}.`,
    );
  }
}
