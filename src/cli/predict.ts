import { Command } from 'commander';
import { type OutOfRange, RangeWatch } from '../evaluate/out-of-range.ts';
import { scanSegment } from '../events/scan.ts';
import { detectsEvents, type EventModel } from '../model/detection.ts';
import { type CompactModel, decodeModel } from '../model/format.ts';
import { classify, type Prediction } from '../model/model.ts';
import { printable } from '../recordings/errors.ts';
import { openRecordings, type Recordings } from '../recordings/open.ts';
import { csvCell } from '../recordings/write.ts';
import { computeFeatures } from '../signal/features.ts';
import { readModelFile } from './model-file.ts';
import { warn, writeOutput } from './output.ts';
import { type ReadingFlags, toReadOptions, withReadingFlags } from './reading-flags.ts';

interface Result {
  file: string;
  firstRow: number;
  lastRow: number;
  prediction: Pick<Prediction, 'label' | 'confidence' | 'anomaly'>;
  hasMissing: boolean;
}

export const predictCommand: Command = withReadingFlags(new Command('predict'))
  .description('classify each row of a table, or each window of a recording, or find its events, and write CSV')
  .argument('<model>', 'a model file')
  .argument('<data...>', 'files, folders or zip archives')
  .option('--with-file', 'add a column that names the recording')
  .action(async (modelPath: string, paths: string[], flags: ReadingFlags & { withFile?: boolean }) => {
    const model = await readModelFile(modelPath);
    const data = await openRecordings(paths, { ...toReadOptions(flags), columns: model.columns, signal: model.signal });
    if (data.files.length > 1 && !flags.withFile) {
      warn(`rows count from 1 in each of ${data.files.length} recordings. --with-file tells them apart`);
    }
    const compact = decodeModel(model.bytes);
    const watch = new RangeWatch(compact);
    const results = detectsEvents(compact) ? detectAll(compact, data) : classifyAll(compact, data, watch);
    await writeOutput(toCsv(results, flags.withFile ?? false, Boolean(model.rejection?.reject)));
    const outOfRange = watch.finish();
    if (outOfRange) warn(describeRange(outOfRange));
  });

async function* classifyAll(model: CompactModel, data: Recordings, watch: RangeWatch): AsyncGenerator<Result[]> {
  function resultOf(input: Omit<Result, 'prediction'>, features: ArrayLike<number>): Result {
    watch.note(input.file, features);
    return { ...input, prediction: classify(model, features) };
  }
  const { bank } = model.inputs;
  if (bank) {
    for await (const windows of data.windows()) {
      yield windows.map(({ file, firstRow, lastRow, channels }) => {
        const hasMissing = channels.some((samples) => samples.includes(Number.NaN));
        return resultOf({ file, firstRow, lastRow, hasMissing }, computeFeatures(bank, channels));
      });
    }
    return;
  }
  for await (const rows of data.rows()) {
    yield rows.map(({ file, number, values }) =>
      resultOf({ file, firstRow: number, lastRow: number, hasMissing: values.includes(Number.NaN) }, values),
    );
  }
}

async function* detectAll(model: EventModel, data: Recordings): AsyncGenerator<Result[]> {
  for await (const segments of data.segments()) {
    yield segments.flatMap((segment) => {
      const { file, rows, channels } = segment;
      return scanSegment(model, segment).map(({ from, to, label, confidence }): Result => {
        const [first, last] = [from, to - 1].map((place) => Math.max(0, Math.min(rows.length - 1, Math.round(place))));
        const hasMissing = channels.some((samples) => samples.subarray(first, last + 1).includes(Number.NaN));
        return { file, firstRow: rows[first], lastRow: rows[last], prediction: { label, confidence }, hasMissing };
      });
    });
  }
}

function describeRange({ file, count, feature, value, range }: OutOfRange): string {
  const [found, low, high] = [value, ...range].map((each) => Number(each.toPrecision(3)));
  return (
    `${printable(file)}${count > 1 ? ` and ${count - 1} more` : ''}: ${printable(feature)} is ${found}, and the model ` +
    `knows it only from ${low} to ${high}, so these predictions are unreliable. The values may be in other units, such as ` +
    'm/s² for a model taught in g. Convert them, or train the model on data like this'
  );
}

async function* toCsv(
  batches: AsyncIterable<Result[]>,
  withFile: boolean,
  withAnomaly: boolean,
): AsyncGenerator<string> {
  const cell = (text: string): string => csvCell(process.stdout.isTTY ? printable(text) : text);
  let text = `first_row,last_row,label,confidence${withAnomaly ? ',anomaly' : ''}${withFile ? ',file' : ''}\n`;
  let firstIncomplete: Result | undefined;
  let incompleteCount = 0;
  for await (const results of batches) {
    for (const result of results) {
      const { file, firstRow, lastRow, prediction, hasMissing } = result;
      text += `${firstRow},${lastRow},${cell(prediction.label)},${prediction.confidence.toFixed(3)}`;
      if (withAnomaly) text += `,${prediction.anomaly?.toFixed(3)}`;
      text += withFile ? `,${cell(file)}\n` : '\n';
      if (hasMissing && incompleteCount++ === 0) firstIncomplete = result;
    }
    if (results.length === 0) continue;
    yield text;
    text = '';
  }
  yield text;
  if (firstIncomplete) {
    const place = `${printable(firstIncomplete.file)}, row ${firstIncomplete.firstRow}`;
    warn(`${place}: values are missing, so this prediction rests on the rest (${incompleteCount} in all)`);
  }
}
