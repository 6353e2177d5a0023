// Sends a feed through the device library, one device for each group, and keeps count of what the gateway answers.
import { setTimeout as sleep } from 'node:timers/promises';
import CRC32 from 'crc-32';
import { connectDevice, type Device } from '../../../devices/js/index.ts';
import { createPace, type Pace } from '../../../simulator/pace.ts';
import { createLabelTrack, type LabelTrack, labelCovering, setLabel } from '../../pipeline/ingest/labels.ts';
import { type ErrorMessage, PAYLOAD_BYTES_MAX, type PredictionMessage } from '../../protocol/messages.ts';
import { isName, topicOf } from '../../protocol/topics.ts';
import { printable, RecordingError } from '../../recordings/errors.ts';
import { warn } from '../output.ts';
import { type RemoteTask, readObject } from '../remote-task.ts';
import type { Feed } from './feed.ts';
import { Progress } from './progress.ts';
import { GROUPS_MAX, type Push } from './pushes.ts';
import { noteRefusal, type Summary } from './summary.ts';

export interface PlayFlags {
  device: string;
  speed?: number;
  withholdLabels?: boolean;
}

interface Sender {
  name: string;
  device: Device;
  pace: Pace;
  /** Recorded time that was pushed and not yet waited for. */
  owedMs: number;
  label: string | undefined;
  /** The file's labels, on the device's clock. */
  truths: LabelTrack;
}

/** Values between two looks at the gateway's progress, and the most pushes. */
const BURST_VALUES = 16_384;
const BURST_PUSHES_MAX = 100;
/** A burst always fits, so nothing is dropped. */
const OUTBOX_BYTES_MAX = BURST_PUSHES_MAX * PAYLOAD_BYTES_MAX;
/** Unless a task has a profile of this name, the devices get no release, and spend no time on one. */
const PROFILE = 'replay';
/** Among other senders the counters cannot tell when the gateway is done with these, but its silence can. */
const QUIET_MS = 1000;

export class Player {
  readonly #remote: RemoteTask;
  readonly #feed: Feed;
  readonly #flags: PlayFlags;
  readonly #progress: Progress;
  readonly #senders = new Map<string | undefined, Sender>();
  readonly #byTopic = new Map<string, Sender>();
  readonly #summary: Summary;
  /** The messages of devices that were closed to make room. */
  #retiredMessages = 0;
  #answeredMs = 0;

  constructor(remote: RemoteTask, feed: Feed, flags: PlayFlags) {
    this.#remote = remote;
    this.#feed = feed;
    this.#flags = flags;
    this.#progress = new Progress(remote);
    this.#summary = {
      kind: feed.input.vector ? 'vectors' : 'frames',
      devices: 0,
      sent: 0,
      refused: 0,
      reasons: [],
      learned: null,
      predictions: 0,
      labelled: 0,
      agreeing: 0,
      taught: !flags.withholdLabels,
      interrupted: false,
    };
    // The devices share one connection, and each listens to it.
    remote.client.setMaxListeners(GROUPS_MAX + 10).on('message', (topic, payload) => this.#score(topic, payload));
  }

  /** Resolves when the gateway has been through every message. `stop` ends the sending early. */
  async play(stop: Promise<void>): Promise<Summary> {
    const summary = this.#summary;
    void stop.then(() => {
      summary.interrupted = true;
    });
    try {
      await this.#sendAll();
      const flushed = Promise.all([...this.#senders.values()].map(({ device }) => device.flush()));
      summary.sent = this.#sent();
      await this.#progress.within(flushed);
      await this.#progress.reach(summary.sent);
      const { handled, rejected, learned } = this.#progress.gains;
      if (handled === summary.sent) return { ...summary, refused: rejected, learned };
      do await sleep(QUIET_MS);
      while (performance.now() - this.#answeredMs < QUIET_MS);
      return summary;
    } finally {
      await Promise.all([...this.#senders.values()].map(({ device }) => device.close()));
    }
  }

  async #sendAll(): Promise<void> {
    let burst = { pushes: 0, values: 0 };
    const isVector = this.#summary.kind === 'vectors';
    for await (const pushes of this.#feed.pushes) {
      for (const push of pushes) {
        const sender = this.#senders.get(push.row.group) ?? (await this.#enrol(push.row.group));
        const { pace } = sender;
        for (sender.owedMs += push.lastsMs; sender.owedMs >= pace.tickMs; sender.owedMs -= pace.tickMs) {
          if (this.#summary.interrupted) return;
          await pace.wait(pace.tickMs);
        }
        if (this.#summary.interrupted) return;
        // A change of label ends a frame, so like a vector it makes a message.
        if (isVector || push.row.label !== sender.label) burst.pushes++;
        this.#push(sender, push);
        burst.values += push.values.length;
        if (burst.pushes < BURST_PUSHES_MAX && burst.values < BURST_VALUES) continue;
        burst = { pushes: 0, values: 0 };
        await this.#progress.within(Promise.all([...this.#senders.values()].map(({ device }) => device.ready())));
        await this.#progress.keepUpWith(this.#sent());
      }
    }
  }

  #push(sender: Sender, { values, timeMs, row: { label, file, number } }: Push): void {
    if (label !== sender.label) {
      sender.label = label;
      setLabel(sender.truths, label ?? null, timeMs, Infinity);
      try {
        if (this.#summary.taught) sender.device.label(label ?? null);
      } catch (error) {
        throw new RecordingError(`${file}, row ${number}`, (error as Error).message);
      }
    }
    sender.device.push(values, timeMs);
  }

  async #enrol(group: string | undefined): Promise<Sender> {
    if (this.#senders.size >= GROUPS_MAX) await this.#retireFirst();
    const { client, prefix, task } = this.#remote;
    const name = deviceName(this.#flags.device, group);
    const topic = topicOf(this.#remote, 'predictions', name);
    const subscribed = client.subscribeAsync(topic).catch((error) => {
      // The gateway's broker would acknowledge this device's messages, and drop them.
      if (!error.packet) throw error;
      const needed = group === undefined ? 'that name' : `the name "${this.#flags.device}" and the role hub`;
      throw new Error(`this credential may not speak for "${name}": change --device, or use one with ${needed}`);
    });
    await this.#progress.within(subscribed);
    const options = { client, prefix, task, device: name, profile: PROFILE, outboxBytesMax: OUTBOX_BYTES_MAX };
    const device = connectDevice({ ...options, ...this.#feed.input });
    device.on('gatewayError', (error) =>
      error.code === undefined ? this.#noteError(error) : warn(printable(error.error)),
    );
    const pace = createPace(this.#flags.speed);
    const sender = { name, device, pace, owedMs: 0, label: undefined, truths: createLabelTrack(0) };
    this.#senders.set(group, sender);
    this.#byTopic.set(topic, sender);
    this.#summary.devices++;
    return sender;
  }

  async #retireFirst(): Promise<void> {
    const [[group, { name, device }]] = this.#senders;
    await this.#progress.within(device.flush());
    await device.close();
    this.#retiredMessages += messagesOf(device);
    this.#senders.delete(group);
    const topic = topicOf(this.#remote, 'predictions', name);
    this.#byTopic.delete(topic);
    this.#remote.client.unsubscribe(topic, () => {});
  }

  #sent(): number {
    return [...this.#senders.values()].reduce((sum, { device }) => sum + messagesOf(device), this.#retiredMessages);
  }

  #noteError(error: ErrorMessage): void {
    this.#answeredMs = performance.now();
    noteRefusal(this.#summary, error);
  }

  #score(topic: string, payload: Uint8Array): void {
    const sender = this.#byTopic.get(topic);
    const prediction = sender && readObject<PredictionMessage>(payload);
    if (!sender || !prediction) return;
    const truth = labelCovering(sender.truths, prediction.t, prediction.t + this.#feed.spanMs);
    this.#answeredMs = performance.now();
    this.#summary.predictions++;
    this.#summary.labelled += Number(truth !== undefined);
    this.#summary.agreeing += Number(truth === prediction.label);
  }
}

function messagesOf({ outbox }: Device): number {
  return outbox.messages + outbox.delivered + outbox.dropped;
}

/** Where a group's value does not fit in a name, a checksum keeps it apart from others that look alike. */
function deviceName(stem: string, group: string | undefined): string {
  const name = group === undefined ? stem : `${stem}:${group}`;
  if (isName(name)) return name;
  return `${name.replace(/[^\w.:-]+/g, '_').slice(0, 55)}-${(CRC32.str(name) >>> 0).toString(16)}`;
}
