import type { Mixture } from '../../dissimilarity/mixture.ts';
import { createRandom } from '../random.ts';
import { createDistanceCache, type DistanceCache } from './cache.ts';
import { estimateComponents, type Group, withoutOutliers } from './components.ts';
import { createDistanceFunction, findCustomMeasures } from './distance-function.ts';
import { MedianPlacer } from './median.ts';
import { rowsOf } from './mixing.ts';
import { createProblem, type Problem } from './problem.ts';
import type { Dissimilarity } from './recipes.ts';
import { type Blends, RelationalPlacer, termsOf, truncated } from './relational.ts';
import { type Placer, Search, type Solution } from './search.ts';
import { type MixtureSettings, PROTOTYPES_MAX, readNumber } from './settings.ts';
import { copyOf, type MixtureSnapshot } from './snapshot.ts';
import { VectorPlacer } from './vectors.ts';

export { createDistanceCache, type DistanceCache };

export interface FitOptions {
  /** The classes to tell apart, in the order that `classIndex` counts them. Default: all. */
  classes?: readonly string[];
  /** The names of the components that may be used. Default: all. */
  components?: readonly string[];
  prototypesPerClass?: number;
  /** The most supports in one relational prototype. */
  termsMax?: number;
  /** Default: the learner's. */
  seed?: number;
  /** Saves time, and never changes the result. */
  cache?: DistanceCache;
  /** The functions of your own that the learner was created with. */
  dissimilarities?: readonly Dissimilarity[];
  /** Told the share of the work that is done, up to 1. */
  onProgress?: (share: number) => void;
}

/** The best mixture that a batch fit finds on the reservoir. A component that it has no use for keeps a zero column. */
export function fitMixture(snapshot: MixtureSnapshot, options: FitOptions = {}): Mixture {
  const { kind, settings } = snapshot;
  const { seed = snapshot.seed, termsMax = Infinity, onProgress } = options;
  if (!(termsMax >= 1)) throw new RangeError(`termsMax must be at least 1, not ${termsMax}`);
  const problem = poseProblem(snapshot, options);
  const medians = new MedianPlacer(problem, seed);

  const solve = <Placement>(placer: Placer<Placement>, finish = (found: Solution<Placement>) => found): Mixture => {
    const { placement, mixing } = finish(new Search(problem, placer, settings).run(onProgress));
    const rows = rowsOf(mixing).filter((row) => row.some((entry) => entry !== 0));
    onProgress?.(1);
    return { components: copyOf(problem.components), mixing: rows, ...placer.describe(placement) };
  };
  if (kind === 'median') return solve(medians);
  if (kind === 'mixture') return solve(new VectorPlacer(problem, medians, createRandom(seed, 'fit')));
  return solve(new RelationalPlacer(problem, medians), (found) =>
    thin(found, termsMax, new RelationalPlacer(problem, medians, false), problem, settings),
  );
}

export function poseProblem(
  { settings, reservoir, seed: ownSeed }: MixtureSnapshot,
  options: FitOptions = {},
): Problem {
  const {
    classes = reservoir.classes.map(({ label }) => label),
    seed = ownSeed,
    cache = createDistanceCache(0),
  } = options;
  if (classes.length === 0) throw new RangeError('there is nothing to fit before the first example');
  const groups = withoutOutliers(
    classes.map((label): Group => {
      const group = reservoir.classes.find((sample) => sample.label === label);
      if (!group) throw new RangeError(`there are no examples of the class "${label}"`);
      return group;
    }),
  );
  const customs = findCustomMeasures(settings.dissimilarities, options.dissimilarities);
  const components = estimateComponents(settings.dissimilarities, groups, customs, options.components);
  if (components.length === 0) throw new RangeError(`no dissimilarity is among ${JSON.stringify(options.components)}`);
  const distanceFns = components.map((component) => createDistanceFunction(component, customs));
  const wanted = readNumber('prototypesPerClass', options.prototypesPerClass ?? settings.prototypesPerClass);
  const prototypesPerClass = Math.min(wanted, Math.floor(PROTOTYPES_MAX / classes.length));
  return createProblem(groups, { components, distanceFns }, { prototypesPerClass, seed, cache });
}

/** Halves the terms of each prototype and lets the rest make up for them, until few enough are left. */
function thin(
  solution: Solution<Blends>,
  termsMax: number,
  placer: Placer<Blends>,
  problem: Problem,
  settings: MixtureSettings,
): Solution<Blends> {
  let { placement } = solution;
  let terms = Math.max(...placement.map((blend) => termsOf(blend).length));
  if (terms <= termsMax) return solution;
  while (terms > termsMax) {
    terms = Math.max(Math.floor(termsMax), terms >> 1);
    placement = placer.improve(
      placement.map((blend) => truncated(blend, terms)),
      solution.mixing,
    );
  }
  return new Search(problem, placer, settings).resume(placement, solution.mixing);
}
