import { Command } from 'commander';
import { decodeModel } from '../model/format.ts';
import { classify, type Model, type Prediction } from '../model/model.ts';
import { printable } from '../recordings/errors.ts';
import { openRecordings, type Recordings } from '../recordings/open.ts';
import { csvCell } from '../recordings/write.ts';
import { readModelFile } from './model-file.ts';
import { warn, writeOutput } from './output.ts';
import { type ReadingFlags, toReadOptions, withReadingFlags } from './reading-flags.ts';

interface Result {
  file: string;
  firstRow: number;
  lastRow: number;
  prediction: Prediction;
  hasMissing: boolean;
}

export const predictCommand: Command = withReadingFlags(new Command('predict'))
  .description('classify each row of a table, or each window of a recording, and write CSV')
  .argument('<model>', 'a model file')
  .argument('<data...>', 'files, folders or zip archives')
  .option('--with-file', 'add a column that names the recording')
  .action(async (modelPath: string, paths: string[], flags: ReadingFlags & { withFile?: boolean }) => {
    const model = await readModelFile(modelPath);
    const data = await openRecordings(paths, { ...toReadOptions(flags), columns: model.columns, signal: model.signal });
    if (data.files.length > 1 && !flags.withFile) {
      warn(`rows count from 1 in each of ${data.files.length} recordings. --with-file tells them apart`);
    }
    const results = model.signal ? classifyWindows(model, data) : classifyRows(model, data);
    await writeOutput(toCsv(results, flags.withFile ?? false, Boolean(model.rejection?.reject)));
  });

async function* classifyRows(model: Model, data: Recordings): AsyncGenerator<Result[]> {
  const compact = decodeModel(model.bytes);
  for await (const rows of data.rows()) {
    yield rows.map(({ file, number, values }) => ({
      file,
      firstRow: number,
      lastRow: number,
      prediction: classify(compact, values),
      hasMissing: values.includes(Number.NaN),
    }));
  }
}

async function* classifyWindows(model: Model, data: Recordings): AsyncGenerator<Result[]> {
  for await (const windows of data.windows()) {
    yield windows.map(({ file, firstRow, lastRow, channels }) => ({
      file,
      firstRow,
      lastRow,
      prediction: model.predictWindow(channels),
      hasMissing: channels.some((samples) => samples.includes(Number.NaN)),
    }));
  }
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
