// Simulated tasks whose classes never overlap, so that any error is the learner's.
import { randomLcg, randomNormal } from 'd3-random';
import fc from 'fast-check';

export const POSE_CHANNELS = ['ax', 'ay', 'az', 'gx', 'gy', 'gz'];
export const POSE_RATE = 50;

const GRAVITY = {
  'face-up': [0, 0, 1],
  'face-down': [0, 0, -1],
  upright: [0, 1, 0],
  'upside-down': [0, -1, 0],
  left: [1, 0, 0],
  right: [-1, 0, 0],
};
const seeds = fc.integer({ min: 1, max: 1e6 });
const normalFrom = (seed: number) => randomNormal.source(randomLcg(seed / 1000003))();

/** Gravity reads as 1 g, 9.81 m/s², 1,000 mg or 16,384 counts. */
export const poseTasks = fc.record({
  poses: fc.shuffledSubarray(Object.keys(GRAVITY), { minLength: 2 }),
  gravity: fc.constantFrom(1, 9.81, 1000, 16384),
  noise: fc.constantFrom(0.002, 0.01, 0.05),
  format: fc.constantFrom(1, 2),
  seed: seeds,
});

/** Ten seconds of a sensor at rest in each pose. */
export function holdPoses({ poses, gravity, noise }, seed: number) {
  const normal = normalFrom(seed);
  return poses.map((label) => ({
    label,
    rows: Array.from({ length: 10 * POSE_RATE }, () =>
      [...GRAVITY[label], 0, 0, 0].map((level) => gravity * (level + noise * normal())),
    ),
  }));
}

/** Quiet states that are each `step` times the one before, and one that draws `ratio` times the highest of them. */
export const applianceTasks = fc.record({
  quietStates: fc.integer({ min: 2, max: 5 }),
  step: fc.constantFrom(2, 3, 7),
  ratio: fc.constantFrom(10, 400, 10_000, 1e6),
  unit: fc.constantFrom(0.001, 1, 1000),
  format: fc.constantFrom(1, 2),
  seed: seeds,
});

/** Rows of power and mains voltage, in runs of 25 for each state. The power of a state wanders by 4%. */
export function runAppliance({ quietStates, step, ratio, unit }, seed: number, rounds: number) {
  const normal = normalFrom(seed);
  const quiet = Array.from({ length: quietStates }, (_, state) => 0.25 * step ** state);
  const run = (watts, state) =>
    Array.from({ length: 25 }, () => ({
      label: `state-${state}`,
      values: [unit * watts * (1 + 0.04 * normal()), 230 + normal()],
    }));
  return Array.from({ length: rounds }, () => [...quiet, ratio * quiet.at(-1)].flatMap(run)).flat();
}

export function shareRight<T extends { label: string }>(examples: T[], answer: (example: T) => string): number {
  return examples.filter((example) => answer(example) === example.label).length / examples.length;
}
