// WAV, in which vibration is often recorded.
import { type AudioData, decoder } from '@audio/decode-wav';
import { RecordingError, unreadable } from '../errors.ts';
import type { DataFile } from '../files.ts';
import type { ReadOptions } from '../options.ts';
import type { Entry, Table } from './table.ts';

export function isWav({ path }: { path: string }): boolean {
  return /\.wave?$/i.test(path);
}

/** The columns are a time and ch1, ch2 and so on, in which full scale is 1. */
export async function openWav(file: DataFile, { signal, warn }: ReadOptions): Promise<Table[]> {
  async function* entries(): AsyncGenerator<Entry[]> {
    let number = 0;
    for await (const { channelData, sampleRate } of decode(file)) {
      yield Array.from(channelData[0], (_, at) => ({
        cells: [String(number / sampleRate), ...channelData.map((samples) => String(samples[at]))],
        number: ++number,
      }));
    }
  }
  for await (const { channelData, sampleRate } of decode(file)) {
    if (!signal)
      warn(`WAV holds raw samples. Without --rate, such as --rate ${sampleRate}, each is taken as an example`);
    const names = ['time (s)', ...channelData.map((_, at) => `ch${at + 1}`)];
    return [{ path: file.path, names, decimal: '.', entries }];
  }
  return [];
}

async function* decode(file: DataFile): AsyncGenerator<AudioData> {
  const stream = decoder();
  try {
    for await (const bytes of file.bytes()) {
      const audio = stream.decode(bytes);
      if (audio.channelData.length > 0) yield audio;
    }
  } catch (error) {
    if (error instanceof RecordingError || 'code' in (error as Error)) throw unreadable(file.path, error);
    const problem = `it cannot be read as WAV (${(error as Error).message})`;
    throw new RecordingError(file.path, `${problem}. Save it as PCM or floating-point WAV of under 4 GB`);
  }
}
