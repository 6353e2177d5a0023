// What NATS publishes reaches MQTT subscribers, but only an MQTT client can have a message retained.
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import mqtt, { type MqttClient } from 'mqtt';
import { BehaviorSubject, filter, firstValueFrom, from, map, merge, type Observable, of, timeout } from 'rxjs';
import { encode } from '../../protocol/encoding.ts';
import { topicOf } from '../../protocol/topics.ts';
import { asBuffer, type Link } from '../link.ts';
import type { Login } from '../network/login.ts';
import { askLayout, type Cluster } from './connection.ts';
import { subjectOf } from './names.ts';

const ANSWER_MS = 5000;
const RETRY_MS = 500;
/** A server hangs up on whoever sends a line of more than 4096. */
const SUBJECT_BYTES_MAX = 4000;

/** A refusal's topic holds whatever the device called itself. Where no subject can hold that, it is dropped. */
export function sendOver({ nats }: Cluster): Link['send'] {
  return (topic, payload) => {
    const fits = Buffer.byteLength(topic) <= SUBJECT_BYTES_MAX && !/\s/.test(topic);
    if (fits && !nats.isClosed()) nats.publish(subjectOf(topic), payload);
  };
}

/** A learner's link. Its MQTT connection goes to whichever server the worker is on, unless `broker` names one. */
export class LearnerLink implements Link {
  readonly send: Link['send'];
  readonly #client$ = new BehaviorSubject<MqttClient | undefined>(undefined);
  readonly connected$: Observable<unknown> = this.#client$.pipe(filter(Boolean));
  readonly #closing = new AbortController();
  readonly #cluster: Cluster;
  readonly #task: string;
  readonly #connecting: Promise<void>;

  constructor(cluster: Cluster, task: string, broker: Pick<Login, 'options'> & { url?: string }) {
    this.#cluster = cluster;
    this.#task = task;
    this.send = sendOver(cluster);
    this.#connecting = this.#stayConnected(broker);
  }

  isConnected(): boolean {
    return this.#client$.value !== undefined;
  }

  retain(topic: string, payload: Uint8Array): Promise<boolean> {
    return this.deliver(topic, payload, true);
  }

  async deliver(topic: string, payload: Uint8Array, retain = false): Promise<boolean> {
    const client = this.#client$.value;
    if (!client) return false;
    const stored$ = from(client.publishAsync(topic, asBuffer(payload), { qos: 1, retain }).then(Boolean, () => false));
    const gone$ = this.#client$.pipe(
      filter((now) => now !== client),
      map(() => false),
    );
    const isStored = await firstValueFrom(
      merge(stored$, gone$).pipe(timeout({ first: ANSWER_MS, with: () => of(false) })),
    );
    // Everything is retained again on the next connection.
    if (!isStored) client.stream.destroy();
    return isStored;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    if (this.#client$.value) hangUp(this.#client$.value);
    await this.#connecting;
  }

  async #stayConnected({ url, options }: Pick<Login, 'options'> & { url?: string }): Promise<void> {
    const { nats, names, logger } = this.#cluster;
    const topic = topicOf(names.address(this.#task), 'status');
    const will = { topic, payload: asBuffer(encode({ online: false }, 'json')), qos: 1, retain: true } as const;
    const locate = async (): Promise<string> => {
      const { mqttPort } = await askLayout(nats, names);
      return `${nats.info?.tls_required ? 'mqtts' : 'mqtt'}://${nats.getServer().replace(/:\d+$/, '')}:${mqttPort}`;
    };
    let warning = '';
    while (!this.#closing.signal.aborted) {
      try {
        const settings = {
          ...options,
          will,
          protocolVersion: 4,
          reconnectPeriod: 0,
          connectTimeout: ANSWER_MS,
        } as const;
        const client = await mqtt.connectAsync(url ?? (await locate()), settings, false);
        (client.stream as Partial<Socket>).setNoDelay?.(true);
        const closed = once(client.on('error', () => {}).stream, 'close').catch(() => {});
        if (this.#closing.signal.aborted) hangUp(client);
        else this.#client$.next(client);
        await closed;
        this.#client$.next(undefined);
        client.end(true);
      } catch (error) {
        const cause = (error as Error).message;
        if (cause !== warning)
          logger.warn({ task: this.#task, cause }, 'cannot reach the MQTT port of NATS, trying again');
        warning = cause;
        await sleep(RETRY_MS);
      }
    }
  }
}

/** In good order, so that the will is not sent. A server that has gone silent would never close its side. */
function hangUp(client: MqttClient): void {
  client.end();
  setTimeout(() => client.stream.destroy(), ANSWER_MS).unref();
}
