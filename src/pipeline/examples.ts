// From users' files to examples, for `train`, `evaluate` and a gateway that starts from recordings.
import { computeBank } from '../kernel/bank.ts';
import type { Example } from '../learn/learner.ts';
import { type Random, uniform } from '../learn/random.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { LABEL_BYTES_MAX } from '../protocol/messages.ts';
import { quote, RecordingError } from '../recordings/errors.ts';
import type { Recordings } from '../recordings/open.ts';
import type { Bank } from '../signal/bank.ts';
import { Copier, canVary, type LabelledWindow } from '../signal/copies.ts';

export type NumberedWindow = LabelledWindow & { id: number };

/**
 * The labelled rows or windows, in batches. An example's device is its group, or else its file. With `random`, the windows
 * of three-axis sensors come with varied copies.
 */
export function readExamples(data: Recordings, { bank }: FeatureSpace, random?: Random): AsyncGenerator<Example[]> {
  return bank ? examplesOf(labelledWindows(data), bank, random) : labelledRows(data);
}

/** The features of each window and, with `random`, of its varied copies. */
export async function* examplesOf(
  batches: AsyncIterable<NumberedWindow[]> | Iterable<NumberedWindow[]>,
  bank: Bank,
  random?: Random,
): AsyncGenerator<Example[]> {
  const copier =
    random && canVary(bank.spec) ? new Copier<NumberedWindow>(bank.spec, () => uniform(random)) : undefined;
  const exampleOf = ({ id, device, firstMs, lastMs, label, channels }: NumberedWindow): Example => {
    return { id, device, firstMs, lastMs, label, values: computeBank(bank, channels) };
  };
  const copyOf = (window: NumberedWindow): Example => Object.assign(exampleOf(window), { isCopy: true as const });
  for await (const windows of batches) {
    yield windows.flatMap((window) => {
      const example = exampleOf(window);
      return isEmpty(example.values) ? [] : [example, ...(copier?.copiesOf(window) ?? []).map(copyOf)];
    });
  }
  for (const copies of copier?.topUp() ?? []) yield copies.map(copyOf);
}

async function* labelledRows(data: Recordings): AsyncGenerator<Example[]> {
  let id = 0;
  for await (const rows of data.rows()) {
    yield rows.flatMap(({ label, group, file, number: row, timeMs, values: cells }) => {
      const values = new Float32Array(cells);
      if (label === undefined || isEmpty(values)) return [];
      checkLabel(label, file, row);
      const huge = Math.max(values.indexOf(Infinity), values.indexOf(-Infinity));
      if (huge >= 0) {
        const problem = `${quote(data.columns[huge])} is beyond ±3e38. Empty the cell, or rescale it`;
        throw new RecordingError(`${file}, row ${row}`, problem);
      }
      const time = Number.isNaN(timeMs) ? row : timeMs;
      return { id: id++, device: group ?? file, firstMs: time, lastMs: time, label, values };
    });
  }
}

export async function* labelledWindows(data: Recordings): AsyncGenerator<NumberedWindow[]> {
  let id = 0;
  for await (const windows of data.windows()) {
    yield windows.flatMap(({ label, group, file, firstRow, firstMs, lastMs, channels }) => {
      if (label === undefined) return [];
      checkLabel(label, file, firstRow);
      return { id: id++, device: group ?? file, firstMs, lastMs, label, channels };
    });
  }
}

function isEmpty(values: Float32Array): boolean {
  return values.every(Number.isNaN);
}

function checkLabel(label: string, file: string, row: number): void {
  if (Buffer.byteLength(label) <= LABEL_BYTES_MAX) return;
  const problem = `the label ${quote(label)} is over ${LABEL_BYTES_MAX} bytes. Shorten it, or check --label`;
  throw new RecordingError(`${file}, row ${row}`, problem);
}
