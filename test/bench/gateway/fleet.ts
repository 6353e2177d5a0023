// Devices with a connection each, and one subscriber, under two kinds of load.
import { setTimeout as sleep } from 'node:timers/promises';
import { frameEnding, windowsIn } from './frames.ts';
import { dial } from './wire.ts';

export const TASK = {
  name: 'Gateway',
  topic: 'whittle/t/samples',
  filter: 'whittle/t/predictions/+',
  answersTo: windowsIn,
  frameEnding,
};
export const RELAY = {
  name: 'Relay',
  topic: 'relayed/t/samples',
  filter: 'relayed/t/samples/+',
  answersTo: (frames) => frames,
  frameEnding: (answer) => answer,
};

const PATIENCE_MS = { saturated: 60_000, paced: 5000 };

export async function connectFleet(url, size, route, frameOf) {
  const subscriber = await dial(url, 'subscriber', route.filter);
  const peers = await Promise.all(Array.from({ length: size }, (_, device) => dial(url, `d${device}`)));
  const [sent, answered] = [new Uint32Array(size), new Uint32Array(size)];
  const sum = (counts) => counts.reduce((total, count) => total + count, 0);
  const send = (device) => peers[device].socket.write(frameOf(`${route.topic}/${device}`, device, sent[device]++));
  let onAnswer = (_device, _nth) => {};
  subscriber.onMessage = (topic) => {
    const device = Number(topic.slice(topic.lastIndexOf('/') + 1));
    onAnswer(device, answered[device]++);
  };

  /** Gives how many answers have not come in time. */
  async function drain(patienceMs) {
    const [due, endMs] = [sum(sent.map(route.answersTo)), performance.now() + patienceMs];
    while (sum(answered) < due && performance.now() < endMs) await sleep(5);
    return due - sum(answered);
  }

  return {
    /** Each device sends its next frame when the last is acknowledged. Gives the frames, once all are answered. */
    async saturate(seconds) {
      const [before, endMs] = [sum(sent), performance.now() + 1000 * seconds];
      peers.forEach((peer, device) => {
        peer.onAcknowledged = () => performance.now() < endMs && send(device);
        send(device);
      });
      await sleep(1000 * seconds + 1);
      if ((await drain(PATIENCE_MS.saturated)) > 0) throw new Error('acknowledged frames were never answered');
      return sum(sent) - before;
    },
    /** Each device sends so many frames at once. */
    async burst(frames) {
      for (let next = 0; next < size * frames; next++) send(next % size);
      await drain(PATIENCE_MS.saturated);
    },
    /** A frame a second from each device, evenly spread. Gives the time from when each was due to its prediction. */
    async pace(seconds, warmUpSeconds) {
      const startMs = performance.now();
      const dueMs = (device, frame) => startMs + 1000 * (frame + device / size);
      const latenciesMs = [];
      onAnswer = (device, window) => {
        const frame = route.frameEnding(window);
        if (frame >= warmUpSeconds) latenciesMs.push(performance.now() - dueMs(device, frame));
      };
      for (let next = 0; next < size * seconds; await sleep(1)) {
        const due = Math.min(size * seconds, ((performance.now() - startMs) * size) / 1000);
        while (next < due) send(next++ % size);
      }
      const missing = new Array(await drain(PATIENCE_MS.paced)).fill(Infinity);
      return Float64Array.from(latenciesMs.concat(missing)).sort();
    },
    close() {
      for (const { socket } of [subscriber, ...peers]) socket.resetAndDestroy();
    },
  };
}
