// What an MQTT 5 broker says of itself as it takes a connection, and what follows for the gateway.
import type { IConnackPacket, MqttClient } from 'mqtt';

type Terms = NonNullable<IConnackPacket['properties']>;

/** All that MQTT's message ids allow. */
export const IN_FLIGHT_MAX = 65_535;

const NO_RETAIN = 'it keeps no retained messages, which releases need. Allow them (Mosquitto: retain_available true)';
const NO_QOS_1 = 'it does not offer QoS 1, which samples and releases need. Allow it (Mosquitto: max_qos 1)';
/** By the reason code with which it refuses the gateway's will. */
const LACKS: Record<number, string> = { 154: NO_RETAIN, 155: NO_QOS_1 };
/** The most that a PUBLISH packet adds to its topic and its payload. */
export const PACKET_OVERHEAD_BYTES = 10;

/** mqtt.js keeps the broker's answer in a private field, and a client that is adopted has had it already. */
export function termsOf(client: MqttClient): Terms {
  return (client as unknown as { connackPacket?: IConnackPacket }).connackPacket?.properties ?? {};
}

export function lackIn({ retainAvailable, maximumQoS }: Terms): string | undefined {
  return retainAvailable === false ? NO_RETAIN : maximumQoS === 0 ? NO_QOS_1 : undefined;
}

export function lackBehind(refusal: unknown): string | undefined {
  return LACKS[(refusal as { code: number }).code];
}

/** A broker hangs up on a packet that is too large, so none is sent. */
export function excessOf(
  { maximumPacketSize = Infinity }: Terms,
  topic: string,
  payload: Uint8Array,
): string | undefined {
  const bytes = Buffer.byteLength(topic) + payload.length + PACKET_OVERHEAD_BYTES;
  if (bytes <= maximumPacketSize) return undefined;
  return `it takes packets of ${maximumPacketSize} bytes, and this one has ${bytes}. Raise its limit (Mosquitto: max_packet_size)`;
}

export function explainRefusal({ message, code }: Error & { code?: unknown }): string {
  if (code === 135) return "the gateway is not authorised to publish there. Allow that in the broker's access list";
  return `it answers "${message}". Check its access list and its limit on a message's size`;
}
