// Standard scores in units of the spread within classes, so that a feature counts for as much as it tells them apart.
import { SCORE_MAX, type Scaling } from '../kernel/parameters.ts';
import { measureSpreads, type Spread } from '../kernel/spreads.ts';
import { measureScaling, spaced, VECTORS_MEASURED } from './scaling.ts';

/** Two classes whose means are `gap` apart in one feature, in which they vary by `deviation`. */
interface Pair {
  classes: [number, number];
  feature: number;
  gap: number;
  deviation: number;
}

/** What a feature's scores are made from. Values further than `reach` from the centre are clipped. */
interface Axis {
  centre: number;
  reach: number;
  unit: number;
}

/** This share of the variance over all classes is added to that within them: the next recording will differ more. */
const TOTAL_VARIANCE_SHARE = 0.03;
/** A pair is lost when no feature shows it `shownMax` units apart, though one has it `factor` times as far in its own deviations. */
const LOST = { shownMax: 2, factor: 4 };
/** A gap counts when it exceeds this many deviations, and this many standard errors more. */
const SIGNIFICANT = { deviations: 2, errors: 4, examplesMin: 3 };
/** The gap of a lost pair is made this many units wide, and the range is narrowed to no fewer gaps than `reachMin`. */
const MAGNIFIED = { units: 8, reachMin: 32 };
/** A class ends this many deviations from its mean. */
const CLASS_DEVIATIONS = 3;
/** The room beside the classes that a range holds, as shares of their span: more on a side where another class is clipped. */
const MARGINS = { clipping: 1 / 4, open: 1 / 32 };

/** Takes the raw vectors of each class. Values are clipped at six deviations over all classes, unless that loses a pair. */
export function measureClassScaling(
  vectors: readonly Float32Array[][],
  countMax = VECTORS_MEASURED,
): Required<Scaling> {
  const { offsets, gains } = measureScaling(vectors, countMax);
  const ranges = Array.from(offsets, (centre, column) => ({ column, centre, reach: SCORE_MAX / gains[column] }));
  const samples = vectors.map((members) => spaced(members, Math.ceil(countMax / vectors.length)));
  const spreads = samples.map((rows) => measureSpreads(rows, new Array(rows.length).fill(1), ranges));
  const axes = ranges.map(({ column, centre, reach }): Axis => {
    const variance = 1 / gains[column] ** 2;
    const within = withinVariance(
      spreads.map((own) => own[column]),
      centre,
      variance,
    );
    return { centre, reach, unit: Math.sqrt(within + TOTAL_VARIANCE_SHARE * variance) };
  });
  const counts = samples.map(({ length }) => length);
  for (const [feature, pairs] of lostPairs(spreads, counts, axes)) {
    axes[feature] = magnify(axes[feature], pairs, spreads);
  }
  return {
    offsets: Float32Array.from(axes, ({ centre }) => centre),
    gains: Float32Array.from(axes, ({ unit }) => 1 / unit),
    limits: Float32Array.from(axes, ({ reach, unit }) => reach / unit || SCORE_MAX),
  };
}

/** What the class means leave of the total variance. Unlike the classes' own deviations, that counts rare, clipped values. */
function withinVariance(classes: readonly Spread[], centre: number, total: number): number {
  let [between, within, count] = [0, 0, 0];
  for (const { mean, deviation } of classes) {
    if (Number.isNaN(mean)) continue;
    between += (mean - centre) ** 2;
    within += deviation ** 2;
    count++;
  }
  return Math.max(within / count, total - between / count) || 0;
}

/** As 0.25 W and 1.85 W are lost beside 2,000 W. Each pair is listed under the feature that parts it best. */
function lostPairs(
  spreads: readonly Spread[][],
  counts: readonly number[],
  axes: readonly Axis[],
): Map<number, Pair[]> {
  const lost = new Map<number, Pair[]>();
  const measured = [...spreads.keys()].filter((index) => counts[index] >= SIGNIFICANT.examplesMin);
  for (const [a, b] of measured.flatMap((a, at) => measured.slice(at + 1).map((b) => [a, b]))) {
    let shown = 0;
    for (let feature = 0; feature < axes.length && shown < LOST.shownMax; feature++) {
      shown = Math.max(shown, Math.abs(spreads[a][feature].mean - spreads[b][feature].mean) / axes[feature].unit || 0);
    }
    if (shown === 0 || shown >= LOST.shownMax) continue;
    const pair = clearestPair(spreads, a, b);
    const chance = SIGNIFICANT.deviations + SIGNIFICANT.errors * Math.sqrt(1 / counts[a] + 1 / counts[b]);
    if (pair.gap > pair.deviation * Math.max(chance, LOST.factor * shown) && axes[pair.feature].unit < Infinity) {
      lost.set(pair.feature, [...(lost.get(pair.feature) ?? []), pair]);
    }
  }
  return lost;
}

/** Two classes in the feature that has them the most of their own deviations apart. */
function clearestPair(spreads: readonly Spread[][], a: number, b: number): Pair {
  let best: Pair = { classes: [a, b], feature: -1, gap: 0, deviation: 1 };
  for (const [feature, one] of spreads[a].entries()) {
    const other = spreads[b][feature];
    const gap = Math.abs(one.mean - other.mean);
    const deviation = Math.sqrt((one.deviation ** 2 + other.deviation ** 2) / 2);
    if (gap * best.deviation > best.gap * deviation) best = { classes: [a, b], feature, gap, deviation };
  }
  return best;
}

/** Takes the unit from the lost pairs, and clips the classes at each end that other features tell apart, or that are alone there. */
function magnify(axis: Axis, pairs: readonly Pair[], spreads: readonly Spread[][]): Axis {
  const [{ feature }] = pairs;
  const unit = Math.min(axis.unit, ...pairs.map(({ gap, deviation }) => Math.max(gap / MAGNIFIED.units, deviation)));
  const lost = new Set(pairs.flatMap(({ classes }) => classes));
  const meanOf = (index: number): number => spreads[index][feature].mean;
  const rising = [...spreads.keys()]
    .filter((index) => !Number.isNaN(meanOf(index)))
    .sort((a, b) => meanOf(a) - meanOf(b));
  const [clippedBelow, clippedAbove] = [rising, rising.toReversed()].map((inwards) =>
    inwards.findIndex(
      (index, at) =>
        lost.has(index) ||
        inwards.slice(0, at).some((outer) => clearestPair(spreads, index, outer).feature === feature),
    ),
  );
  const held = rising.slice(clippedBelow, rising.length - clippedAbove).map((index) => spreads[index][feature]);
  const low = Math.min(...held.map(({ mean, deviation }) => mean - CLASS_DEVIATIONS * deviation));
  const high = Math.max(...held.map(({ mean, deviation }) => mean + CLASS_DEVIATIONS * deviation));
  const [below, above] = [clippedBelow, clippedAbove].map(
    (count) => (high - low) * MARGINS[count > 0 ? 'clipping' : 'open'],
  );
  const reach = Math.max(
    (high + above - low + below) / 2,
    MAGNIFIED.reachMin * Math.min(...pairs.map(({ gap }) => gap)),
  );
  return reach < axis.reach ? { centre: (low - below + high + above) / 2, reach, unit } : { ...axis, unit };
}
