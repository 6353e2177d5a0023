// The properties of an MQTT 5 message.
import type { PublishPacket } from 'aedes';

export type Properties = NonNullable<PublishPacket['properties']>;

/** Those that go on to subscribers. A will's delay, for one, is not allowed in a PUBLISH. */
const FORWARDED = [
  'payloadFormatIndicator',
  'messageExpiryInterval',
  'contentType',
  'responseTopic',
  'correlationData',
  'userProperties',
];

export function forwardedOf(properties: Properties): Properties {
  const own: Properties = Object.fromEntries(Object.entries(properties).filter(([name]) => FORWARDED.includes(name)));
  // It is a view of all that came with it, and may be kept for long.
  if (own.correlationData) own.correlationData = Buffer.from(new Uint8Array(own.correlationData).buffer);
  return own;
}

/** At least as many as they take in a packet. */
export function bytesOfProperties(properties: Properties | undefined): number {
  if (!properties) return 0;
  const { correlationData, ...others } = properties;
  return Buffer.byteLength(JSON.stringify(others)) + (correlationData ? correlationData.length + 3 : 0);
}
