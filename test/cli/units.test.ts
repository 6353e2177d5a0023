import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomLcg, randomNormal } from 'd3-random';
import { expect, test } from 'vitest';
import { scratchFolder, whittle } from '../support/command.ts';

const noise = randomNormal.source(randomLcg(0.5))(0, 0.02);

/** Trains on a file for each class, and gives the way to write more files and to hear what predict says of them. */
async function taught(header: string, classes: Record<string, number[]>, ...flags: string[]) {
  const folder = scratchFolder();
  function write(name: string, levels: number[], factor = 1) {
    const rows = Array.from({ length: 400 }, () => levels.map((level) => factor * (level + noise())).join());
    writeFileSync(join(folder, `${name}.csv`), [header, ...rows, ''].join('\n'));
    return join(folder, `${name}.csv`);
  }
  const files = Object.entries(classes).map(([name, levels]) => write(name, levels));
  const model = join(folder, 'm.model');
  expect((await whittle('train', ...files, '--label-from', 'file', '--out', model, ...flags)).code).toBe(0);
  return {
    files,
    write,
    warningsOn: async (...paths: string[]) => (await whittle('predict', model, ...paths, '--with-file')).stderr,
  };
}

test('predict warns of the recording that is in m/s² when the model was taught in g, and of no other', async () => {
  const { files, write, warningsOn } = await taught(
    'ax,ay,az',
    { flat: [0, 0, 1], upright: [0, 1, 0] },
    '--rate',
    '20',
  );
  expect(await warningsOn(files[0], write('metric', [0, 0, 1], 9.81), files[1])).toMatch(
    /^warning: \S+metric\.csv: \S+ is [\d.-]+, and the model knows it only from .* other units.*Convert them[^\n]*\n$/,
  );
});

test('a class that the model clips on purpose gets no warning', async () => {
  const { files, warningsOn } = await taught('watts', { off: [0.25], standby: [1.85], heating: [2000] });
  expect(await warningsOn(...files)).toBe('');
});
