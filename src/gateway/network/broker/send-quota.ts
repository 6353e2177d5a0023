// An MQTT 5 client says how many messages it takes unacknowledged, and may hang up on more. Aedes does not heed that.
import { PUBLISH, QOS_BITS, readHeader } from './packet-sizes.ts';

export class SendQuota {
  heldBytes = 0;
  readonly #receiveMaximum: number;
  readonly #held: Buffer[] = [];
  #inFlight = 0;

  constructor(receiveMaximum: number) {
    this.#receiveMaximum = receiveMaximum;
  }

  acknowledge(): void {
    if (this.#inFlight > 0) this.#inFlight--;
  }

  /** Takes whole packets, and gives those that may go now, with any that were held and may go too. */
  pass(packets: Buffer): Buffer[] {
    const passed = this.#release();
    for (let at = 0; at < packets.length; ) {
      const { bytes = 0, length = packets.length } = readHeader(packets, at) ?? {};
      const packet = packets.subarray(at, at + bytes + length);
      at += packet.length;
      if (packet[0] >> 4 !== PUBLISH || !(packet[0] & QOS_BITS)) passed.push(packet);
      else {
        this.#held.push(Buffer.from(packet));
        this.heldBytes += packet.length;
        passed.push(...this.#release());
      }
    }
    return passed;
  }

  #release(): Buffer[] {
    const released = this.#held.splice(0, this.#receiveMaximum - this.#inFlight);
    this.#inFlight += released.length;
    for (const { length } of released) this.heldBytes -= length;
    return released;
  }
}
