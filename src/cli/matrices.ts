// Reads ready-made dissimilarities: each file is a square matrix, with a row and a column for each sample.
import { basename } from 'node:path';
import type { Example } from '../learn/learner.ts';
import { fromMatrices, matrixSizeMax } from '../learn/mixture/matrices.ts';
import type { LearnerSetup, WrittenSettings } from '../pipeline/learner-setup.ts';
import { RecordingError } from '../recordings/errors.ts';
import { openRecordings, type ReadOptions, type Row } from '../recordings/open.ts';

interface Matrix {
  path: string;
  name: string;
  columns: readonly string[];
  rows: Row[];
}

export async function readMatrices(
  paths: string[],
  options: ReadOptions,
  settings: WrittenSettings,
): Promise<LearnerSetup & { examples: Example[] }> {
  const matrices: Matrix[] = [];
  for (const path of paths) matrices.push(await readMatrix(path, options, matrixSizeMax(paths.length)));
  const [first] = matrices;
  for (const [index, { path, name, rows }] of matrices.entries()) {
    if (matrices.findIndex((other) => other.name === name) < index)
      throw new RecordingError(path, 'two matrices have this name. Rename one');
    const odd = first.rows.findIndex(({ label }, at) => label !== rows[at]?.label);
    if (odd >= 0)
      throw new RecordingError(
        `${path}, row ${odd + 1}`,
        `its label is not as in ${first.path}. Give the same samples in the same order`,
      );
  }

  const { features, dissimilarities, vectorOf } = fromMatrices(
    Object.fromEntries(matrices.map(({ name, rows }) => [name, rows.map(({ values }) => values)])),
  );
  // Under the files' own headers, `predict` finds the columns in a file of new rows.
  const headers = matrices.flatMap(({ name, columns }) =>
    columns.map((column) => (paths.length > 1 ? `${name}.${column}` : column)),
  );
  const examples = first.rows.flatMap(({ label, group, file }, id) =>
    label === undefined ? [] : { id, device: group ?? file, firstMs: id, lastMs: id, label, values: vectorOf(id) },
  );
  return { space: { names: [features[0], ...headers] }, settings: { ...settings, dissimilarities }, examples };
}

async function readMatrix(path: string, options: ReadOptions, sizeMax: number): Promise<Matrix> {
  const data = await openRecordings([path], options);
  const { columns } = data;
  if (columns.length > sizeMax) {
    throw new RecordingError(
      path,
      `${columns.length} columns are over the ${sizeMax} that a matrix may have. Take a sample of it`,
    );
  }
  const rows: Row[] = [];
  for await (const batch of data.rows()) if (rows.push(...batch) > columns.length) break;
  if (rows.length !== columns.length) {
    const count = rows.length > columns.length ? 'more' : `only ${rows.length}`;
    throw new RecordingError(
      path,
      `it has ${columns.length} columns of numbers and ${count} rows. A matrix has as many of each`,
    );
  }
  const bad = rows.find(({ values }) => !values.every((value) => value >= 0));
  if (bad)
    throw new RecordingError(
      `${path}, row ${bad.number}`,
      'an entry is empty or negative. A dissimilarity is 0 or more',
    );
  return { path, name: basename(path).split('.')[0], columns, rows };
}
