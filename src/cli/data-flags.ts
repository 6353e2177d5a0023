// The flags that say what `train`, `evaluate` and `recordings check` read, and how it is cut into windows.
import { type Command, Option } from 'commander';
import type { ReadOptions } from '../recordings/open.ts';
import { ORIENTATIONS, type Orientation, WINDOW_MAX, WINDOW_MIN } from '../signal/spec.ts';
import { commaList, nonNegativeNumber, positiveNumber, wholeNumber } from './options.ts';
import {
  type LabelFlags,
  type ReadingFlags,
  toLabelOptions,
  toReadOptions,
  withLabelFlags,
  withReadingFlags,
} from './reading-flags.ts';

export interface DataFlags extends ReadingFlags, LabelFlags {
  ignore?: string[];
  keep?: string[];
  rate?: number;
  window?: number;
  hop?: number;
  bands?: number[];
  envelopeBands?: number[];
  lags?: number[];
  orientation?: Orientation;
  copies: boolean;
  events?: boolean;
  background?: string;
  falseAlarmsPerHour?: number;
}

const WINDOW_SECONDS = 2.5;

export function withDataFlags(command: Command): Command {
  withLabelFlags(command.argument('<data...>', 'files, folders or zip archives').optionsGroup('Data:'))
    .option('--ignore <columns>', 'columns, or whole sensors, to leave out', commaList(String))
    .option('--keep <columns>', 'columns to use although they look like a time or an id', commaList(String));
  return withReadingFlags(command)
    .optionsGroup('Raw samples:')
    .option('--rate <hz>', 'take the rows as raw samples, at this rate', positiveNumber)
    .option(
      '--window <samples>',
      `samples in a window (default: about ${WINDOW_SECONDS} s, or as long as the events)`,
      wholeNumber(WINDOW_MIN, WINDOW_MAX),
    )
    .option(
      '--hop <samples>',
      'samples from one window to the next (default: half a window, or an eighth for events)',
      wholeNumber(1),
    )
    .option('--bands <edges>', 'the edges of the spectral bands, in Hz', commaList(nonNegativeNumber))
    .option('--envelope-bands <edges>', "the edges of the envelope's bands, in Hz", commaList(nonNegativeNumber))
    .option('--lags <samples>', 'the lags of the autocorrelation', commaList(wholeNumber(1)))
    .addOption(
      new Option(
        '--orientation <mounting>',
        'whether three-axis sensors are always mounted alike (default: fixed)',
      ).choices(ORIENTATIONS),
    )
    .option('--no-copies', 'learn no slightly turned and scaled copies of the windows')
    .optionsGroup('Events:')
    .option('--events', 'detect events: each run of one label is one, and unlabelled rows are background')
    .addOption(new Option('--background <class>', 'the class in which nothing happens').implies({ events: true }))
    .addOption(
      new Option('--false-alarms-per-hour <count>', 'the most to allow (default: what gives the best F1)')
        .argParser(nonNegativeNumber)
        .implies({ events: true }),
    );
}

export function dataOptionsOf(flags: DataFlags): ReadOptions {
  const { ignore, keep } = flags;
  return { ...toReadOptions(flags), ...toLabelOptions(flags), ignore, keep, signal: signalOf(flags) };
}

function signalOf({
  rate,
  window: wanted,
  hop: step,
  bands,
  envelopeBands,
  lags,
  orientation,
}: DataFlags): ReadOptions['signal'] {
  if (rate === undefined) {
    if (wanted ?? step ?? bands ?? envelopeBands ?? lags ?? orientation)
      throw new Error('windows need --rate: the samples in a second');
    return undefined;
  }
  // A power of two wastes nothing in the FFT.
  const window = wanted ?? Math.max(WINDOW_MIN, Math.min(4096, 2 ** Math.round(Math.log2(WINDOW_SECONDS * rate))));
  const hop = step ?? Math.ceil(window / 2);
  if (hop > window) throw new Error(`--hop cannot exceed the window of ${window} samples`);
  if (lags?.some((lag) => lag >= window)) throw new Error(`--lags must be under the window of ${window} samples`);
  if (bands?.length === 1 || envelopeBands?.length === 1) throw new Error('a band has two edges: give at least two');
  return { rate, window, hop, bands, envelopeBands, lags };
}
