// From a user's files to what a device of the task would push.
import type { DeviceOptions } from '../../../devices/js/index.ts';
import { validate } from '../../gateway/config/config.ts';
import { signalSchema } from '../../gateway/config/schema.ts';
import type { InputsMessage } from '../../protocol/messages.ts';
import { quoteAll, RecordingError } from '../../recordings/errors.ts';
import { positionalName } from '../../recordings/names.ts';
import { openRecordings, type ReadOptions } from '../../recordings/open.ts';
import { isSlow, type SignalSpec } from '../../signal/spec.ts';
import { type LabelFlags, type ReadingFlags, toLabelOptions, toReadOptions } from '../reading-flags.ts';
import { type Push, samplesOf, vectorsOf } from './pushes.ts';

export interface FeedFlags extends ReadingFlags, LabelFlags, Pick<ReadOptions, 'ignore' | 'keep'> {
  columns?: string[];
}

export interface Feed {
  /** How a device that sends it is set up. */
  input: Pick<DeviceOptions, 'channels' | 'rate' | 'vector'>;
  /** From the first to the last sample of what the gateway makes one prediction for. */
  spanMs: number;
  pushes: AsyncIterable<Push[]>;
}

export function openFeed(paths: string[], inputs: InputsMessage, flags: FeedFlags): Promise<Feed> {
  const { ignore, keep, columns } = flags;
  const wanted = 'signal' in inputs ? inputs.signal.channels.map(({ name }) => name) : inputs.vector.names;
  if (columns && columns.length !== wanted.length) {
    throw new Error(`--columns names ${columns.length}, but the task takes ${wanted.length}: ${quoteAll(wanted)}`);
  }
  const options = { ...toReadOptions(flags), ...toLabelOptions(flags), ignore, keep, columns };
  if ('vector' in inputs) return openTables(paths, wanted, options);
  return openSignal(paths, validate(signalSchema, inputs.signal, "the task's inputs"), options);
}

async function openSignal(paths: string[], spec: SignalSpec, options: ReadOptions): Promise<Feed> {
  const asInFiles = spec.channels.map((channel, at) => ({ ...channel, name: options.columns?.[at] ?? channel.name }));
  const data = await openRecordings(paths, { ...options, signal: { ...spec, channels: asInFiles } });
  const channels = spec.channels.map((channel) =>
    isSlow(channel, spec) ? { name: channel.name, rate: channel.rate as number } : channel.name,
  );
  return {
    input: { channels, rate: spec.rate },
    spanMs: ((spec.window - 1) * 1000) / spec.rate,
    pushes: samplesOf(data.rows(), spec),
  };
}

/** A task that has only a size takes the numeric columns in their order, unless they have its own names f1, f2, … */
async function openTables(paths: string[], names: string[], options: ReadOptions): Promise<Feed> {
  const byName = (): ReturnType<typeof openRecordings> =>
    openRecordings(paths, { ...options, columns: options.columns ?? names });
  const isNameless = !options.columns && names.every((name, at) => name === positionalName(at));
  const numeric = isNameless ? await openRecordings(paths, options) : undefined;
  // A sparse file names only the columns that are not all zeros.
  const data = !numeric || numeric.columns.every((name) => names.includes(name)) ? await byName() : numeric;
  if (data.columns.length !== names.length) {
    const problem = `the task takes ${names.length} values, and it has ${data.columns.length}: ${quoteAll(data.columns)}`;
    throw new RecordingError(data.files[0], `${problem}. Choose them with --columns, --ignore or --keep`);
  }
  return { input: { vector: { size: names.length } }, spanMs: 0, pushes: vectorsOf(data.rows()) };
}
