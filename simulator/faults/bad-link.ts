import type { MqttClient } from 'mqtt';
import type { FaultInjector } from './dice.ts';

export type Publish = (topic: string, payload: Buffer, options: object, done?: (error?: Error) => void) => unknown;

/** Longer than a gateway waits for a straggler, so that some come too late. */
const DELAY_MS_MAX = 700;

/** Makes a client repeat messages, let later ones overtake them, and lose its connection before it hears of them. */
export function degradeLink(client: MqttClient, injector: FaultInjector): void {
  const publish = client.publish.bind(client) as Publish;
  const spoilt: Publish = (topic, payload, options, done = () => {}) => {
    // Reports describe the present, and MQTT keeps them in order.
    if (!/\/(samples|labels)\/[^/]+$/.test(topic)) return publish(topic, payload, options, done);
    const later = (fault: 'duplicates' | 'reordering', then: typeof done): unknown =>
      setTimeout(publish, injector.draw(fault) * DELAY_MS_MAX, topic, payload, options, then).unref();
    if (injector.strikes('duplicates')) later('duplicates', () => {});
    if (injector.strikes('reordering')) later('reordering', done);
    else publish(topic, payload, options, done);
    if (injector.strikes('drops')) setImmediate(() => client.stream.destroy());
    return client;
  };
  client.publish = spoilt as MqttClient['publish'];
}
