import { group, sum } from 'd3-array';
import type { Example } from './learner.ts';
import { createRandom, uniform } from './random.ts';

/** What stays together in one fold: a device's examples, a run of one class's consecutive examples, or nothing. */
export type FoldUnit = 'device' | 'run' | 'example';

/**
 * A fold for each example, which are `inOrder`. Folds get about equal shares of each class, and a copy goes with its
 * window. `by` may differ from class to class.
 */
export function assignFolds(
  examples: readonly Example[],
  count: number,
  by: FoldUnit | ((label: string) => FoldUnit),
  seed: number,
): number[] {
  const random = createRandom(seed, 'folds');
  const shuffled = <T>(items: T[]): T[] =>
    items
      .map((item) => ({ item, key: uniform(random) }))
      .sort((a, b) => a.key - b.key)
      .map(({ item }) => item);
  const isFollower = (place: number): boolean =>
    Boolean(examples[place].isCopy) && examples[place + 1]?.id === examples[place].id;
  const placesUnder = (unit: FoldUnit, key: 'device' | 'label'): number[][] =>
    placesBy(examples, key)
      .map((places) =>
        places.filter(
          (place) => !isFollower(place) && unit === (typeof by === 'string' ? by : by(examples[place].label)),
        ),
      )
      .filter(({ length }) => length > 0);

  const folds = dealGroups(examples, shuffled(placesUnder('device', 'device')), count);
  let dealt = 0;
  for (const place of placesUnder('example', 'label').flatMap(shuffled)) folds[place] = dealt++ % count;
  for (const places of placesUnder('run', 'label')) {
    for (const [rank, place] of places.entries()) folds[place] = Math.floor((rank * count) / places.length);
  }
  for (let place = examples.length - 1; place >= 0; place--) if (isFollower(place)) folds[place] = folds[place + 1];
  return folds;
}

/** Windows that share samples with a recorded window under test are in neither part, since they would leak it. */
export function splitFold(
  examples: readonly Example[],
  folds: readonly number[],
  fold: number,
): { train: Example[]; test: Example[] } {
  const leaking = new Set<number>();
  for (const places of placesBy(examples, 'device')) {
    for (const [rank, place] of places.entries()) {
      if (folds[place] !== fold || examples[place].isCopy) continue;
      for (const step of [-1, 1]) {
        for (let at = rank + step; at >= 0 && at < places.length; at += step) {
          const neighbour = examples[places[at]];
          if (overlap(examples[place], neighbour)) leaking.add(places[at]);
          // Copies are cut at other times, so they are not in the order of those.
          else if (!neighbour.isCopy) break;
        }
      }
    }
  }
  return {
    train: examples.filter((_, place) => folds[place] !== fold && !leaking.has(place)),
    test: examples.filter((_, place) => folds[place] === fold),
  };
}

/** Largest first, each group joins the fold that has least of the group's own classes so far. */
function dealGroups(examples: readonly Example[], groups: number[][], count: number): number[] {
  const folds = new Array<number>(examples.length);
  const totals = Array.from({ length: count }, (_, fold) => ({ fold, size: 0, byLabel: new Map<string, number>() }));
  for (const places of groups.toSorted((a, b) => b.length - a.length)) {
    const crowding = totals.map(({ byLabel }) => sum(places, (place) => byLabel.get(examples[place].label) ?? 0));
    const [total] = totals.toSorted((a, b) => crowding[a.fold] - crowding[b.fold] || a.size - b.size);
    total.size += places.length;
    for (const place of places) {
      const { label } = examples[place];
      total.byLabel.set(label, (total.byLabel.get(label) ?? 0) + 1);
      folds[place] = total.fold;
    }
  }
  return folds;
}

function placesBy(examples: readonly Example[], key: 'device' | 'label'): number[][] {
  return [...group(examples.keys(), (place) => examples[place][key]).values()];
}

function overlap(a: Example, b: Example): boolean {
  // Vectors are points in time, and share nothing even when their times are equal.
  return a.firstMs < a.lastMs && a.firstMs <= b.lastMs && b.firstMs <= a.lastMs;
}
