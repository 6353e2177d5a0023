// A board that only prints numbers. This process is the device in its place, and runs its releases.
import { isDeepStrictEqual } from 'node:util';
import { sum } from 'd3-array';
import { connectDevice, type Device, type DeviceOptions } from '../../../devices/js/index.ts';
import type { InputsMessage, SignalInputs } from '../../protocol/messages.ts';
import { quoteAll } from '../../recordings/errors.ts';
import { readLine } from '../../recordings/formats/line.ts';
import type { Board, Surroundings } from './board.ts';
import { type Channel, findLayout, type Layout, LayoutError } from './layout.ts';
import { RowReader } from './rows.ts';
import { type Arrival, Survey } from './survey.ts';
import { findPace, type Pace, Timeline } from './timing.ts';

type Input = Pick<DeviceOptions, 'channels' | 'rate' | 'vector'>;

interface Reading {
  rows: RowReader;
  /** Vectors have none. */
  pace: Pace | undefined;
  device: Device;
}

/** So many lines of numbers in a row that make no sample mean that the sketch now prints something else. */
const STRAY_LINES_MAX = 200;

export class PrintingBoard implements Board {
  readonly #surroundings: Surroundings;
  readonly #signal: SignalInputs | undefined;
  readonly #channels: Channel[];
  readonly #timeline: Timeline;
  /** A sketch with other channels or another rate needs a new one. The last is in use. */
  readonly #devices: Device[] = [];
  #input: Input | undefined;
  #state: Survey | Reading;
  #stray: Arrival[] = [];
  readonly counts = { samples: 0, skippedLines: 0 };
  /** Why the latest survey found no samples. */
  trouble: string | undefined;

  constructor(surroundings: Surroundings, inputs: InputsMessage) {
    this.#surroundings = surroundings;
    this.#signal = 'signal' in inputs ? inputs.signal : undefined;
    this.#channels =
      'signal' in inputs
        ? inputs.signal.channels.map(({ name, rate, hold }) => ({ name, isSlow: Boolean(rate ?? hold) }))
        : inputs.vector.names.map((name) => ({ name, isSlow: false }));
    this.#timeline = new Timeline(this.#signal ? (1000 * this.#signal.window) / this.#signal.rate + 1000 : 1);
    this.#state = this.#newSurvey();
  }

  get delivery(): Board['delivery'] {
    const total = (key: 'delivered' | 'dropped'): number => sum(this.#devices, ({ outbox }) => outbox[key]);
    return { delivered: total('delivered'), dropped: total('dropped') };
  }

  /** With `mayBeCut`, bare numbers are not trusted: "23" could be the end of "0.023". */
  async take(text: string, arrivedMs: number, mayBeCut: boolean): Promise<void> {
    if (text.trim() === '') return;
    this.counts.skippedLines++;
    const line = readLine(text);
    if (mayBeCut && line.kind === 'sample' && !line.names) return;
    if (line.kind === 'text') this.#surroundings.screen.chatter(text);
    await this.#route({ text, line, arrivedMs, label: this.#surroundings.screen.label });
  }

  /** A survey may be complete while no line comes. */
  async tick(nowMs: number): Promise<void> {
    if (this.#state instanceof Survey && this.#state.isComplete(nowMs)) await this.#conclude(this.#state);
  }

  async unplug(): Promise<void> {
    if (this.#state instanceof Survey && this.#state.arrivals.length > 0) await this.#conclude(this.#state);
    this.#surveyAgain();
  }

  /** The board has turned out to be a device itself, so what it printed was no samples. */
  async giveWay(): Promise<void> {
    this.#surveyAgain();
    this.#input = undefined;
    await this.close();
  }

  async ready(): Promise<void> {
    await this.#devices.at(-1)?.ready();
  }

  async flush(): Promise<void> {
    await this.#devices.at(-1)?.flush();
  }

  async close(): Promise<void> {
    await Promise.all(this.#devices.map((device) => device.close()));
  }

  #newSurvey(): Survey {
    return new Survey(this.#signal !== undefined && this.#surroundings.flags.rate === undefined);
  }

  /** Gives the lines that made no sample since the last that did. */
  #surveyAgain(): Arrival[] {
    this.#state = this.#newSurvey();
    this.#timeline.interrupt();
    return this.#stray.splice(0);
  }

  async #route(arrival: Arrival): Promise<void> {
    const state = this.#state;
    if (state instanceof Survey) {
      state.add(arrival);
      await this.tick(arrival.arrivedMs);
    } else if (!this.#push(arrival, state) && arrival.line.kind === 'sample') {
      if (this.#stray.push(arrival) === STRAY_LINES_MAX)
        for (const stray of this.#surveyAgain()) await this.#route(stray);
    }
  }

  #push({ line, arrivedMs, label }: Arrival, { rows, pace, device }: Reading): boolean {
    const row = rows.read(line);
    if (!row) return false;
    device.label(label);
    device.push(row.values, pace ? this.#timeline.timeOf({ arrivedMs, clock: row.clock }, pace) : arrivedMs);
    this.counts.samples++;
    this.counts.skippedLines -= row.lineCount;
    this.#stray.length = 0;
    return true;
  }

  async #conclude({ arrivals }: Survey): Promise<void> {
    const { flags, screen } = this.#surroundings;
    this.#state = this.#newSurvey();
    let layout: Layout;
    try {
      layout = findLayout(
        arrivals.map(({ line }) => line),
        this.#channels,
        flags.columns,
      );
    } catch (error) {
      if (!(error instanceof LayoutError)) throw error;
      this.trouble = error.message;
      return;
    }
    const pace = this.#paceOf(arrivals, layout);
    const names = quoteAll(layout.channels.map(({ name }) => name));
    screen.say(`Reading ${names}${pace ? ` at ${pace.rate} Hz, ${pace.origin}` : ', a vector in each sample'}.`);
    for (const remark of layout.remarks) screen.warn(remark);
    const reading = { rows: new RowReader(layout), pace, device: await this.#deviceFor(this.#inputOf(layout, pace)) };
    [this.#state, this.trouble] = [reading, undefined];
    for (const arrival of arrivals) this.#push(arrival, reading);
  }

  #paceOf(arrivals: readonly Arrival[], layout: Layout): Pace | undefined {
    if (!this.#signal) return undefined;
    const reader = new RowReader(layout);
    const rows = arrivals.flatMap(({ line, arrivedMs }) => {
      const row = reader.read(line);
      return row ? { arrivedMs, clock: row.clock } : [];
    });
    return findPace(rows, layout.clock?.name, this.#surroundings.flags.rate, this.#input?.rate ?? this.#signal.rate);
  }

  #inputOf(layout: Layout, pace: Pace | undefined): Input {
    const names = layout.channels.map(({ name }) => name);
    if (!pace) return { vector: { names } };
    const channels = names.map((name) => {
      const { rate = Infinity } = this.#signal?.channels.find((channel) => channel.name === name) ?? {};
      return rate < pace.rate ? { name, rate } : name;
    });
    return { channels, rate: pace.rate };
  }

  async #deviceFor(input: Input): Promise<Device> {
    const before = this.#devices.at(-1);
    if (before && isDeepStrictEqual(input, this.#input)) return before;
    await before?.close();
    const { remote, client, flags, screen } = this.#surroundings;
    const { prefix, task } = remote;
    const device = connectDevice({ client, prefix, task, device: flags.device, profile: flags.profile, ...input });
    device
      .on('prediction', (prediction) => screen.predict(prediction))
      .on('release', ({ release, classes }) => screen.say(`Running release ${release.number}: ${quoteAll(classes)}.`))
      .on('refusal', ({ message }) => screen.warn(`a release was refused: ${message}`));
    this.#input = input;
    this.#devices.push(device);
    return device;
  }
}
