// A fleet that has taught a task, and the slips that one more person or device may make.
import { randomLcg, randomNormal } from 'd3-random';
import { locateFeatures } from '../../src/compact/metrics.ts';
import { decodeModel } from '../../src/model/format.ts';
import { classify } from '../../src/model/model.ts';

export const SIZE = 8;
const CLASSES = ['idle', 'pumping', 'cavitating', 'dry'];

/** Simulated runs of 12 vectors, of each class in turn. Each device has offsets of its own. */
export function vectorRuns(device: string, rounds: number, seed: number, labels = CLASSES) {
  const normal = randomNormal.source(
    randomLcg(((seed * 7919 + [...device].reduce((sum, letter) => 31 * sum + letter.charCodeAt(0), 0)) % 1e6) / 1e6),
  )();
  const offsets = Array.from({ length: SIZE }, () => 0.3 * normal());
  const centreOf = (label, at) => 10 * (at + 1) + 4 * Math.cos((at + 1) * [...CLASSES, 'new'].indexOf(label) + at);
  return Array.from({ length: rounds }, () => labels)
    .flat()
    .map((label, run) => ({
      device,
      label,
      windows: Array.from({ length: 12 }, (_, at) => ({
        firstMs: 1000 * (12 * run + at),
        lastMs: 1000 * (12 * run + at),
        values: Float32Array.from(offsets, (offset, feature) => centreOf(label, feature) + offset + normal()),
      })),
    }));
}

export function teachRuns({ task }, runs) {
  for (const { device, label, windows } of runs)
    for (const window of windows) task.trainer.learn({ ...window, device, clock: 1, label });
}

/** Twenty runs of six examples, each under a name of its own that is nothing like the right one. */
export function misspelt(runs) {
  const long = runs.filter(({ windows }) => windows.length >= 6);
  return Array.from({ length: 20 }, (_, at) => {
    const { windows, ...run } = long[at % long.length];
    const first = (6 * Math.floor(at / long.length)) % (windows.length - 5);
    return { ...run, label: `typo ${at}`, windows: windows.slice(first, first + 6) };
  });
}

/** What a faulty device does to a row of numbers, given the first row of its run. */
export const FAULTS = {
  '× 0.001': (row) => row.map((value) => value / 1000),
  '× 0.1': (row) => row.map((value) => value / 10),
  '× 9.81': (row) => row.map((value) => value * 9.81),
  '× 1,000': (row) => row.map((value) => value * 1000),
  'swapped axes': (row) => row.map((_, at) => row[at % 3 === 2 ? at : Math.min(row.length - 1, at + 1 - 2 * (at % 3))]),
  'stuck sensor': (row) => row.map(() => 0.5),
};

export function percentRightOn(bytes, space, runs) {
  const model = decodeModel(bytes);
  const features = locateFeatures(model, space);
  const hits = runs.flatMap(({ label, windows }) =>
    windows.map(
      ({ values }) =>
        classify(
          model,
          features.map((at) => values[at]),
        ).label === label,
    ),
  );
  return (100 * hits.filter(Boolean).length) / hits.length;
}
