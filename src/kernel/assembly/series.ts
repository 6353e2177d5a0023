// The loops over one window of two sources. They follow ../../signal/series.ts, the plain twin.
import { add, both, div, ln, mul, PAIR, plusProduct, sub } from './pairs';
import { FLOAT } from './vectors';

/** Two sources, with the intermediate results that their features share. ../bank.ts writes the addresses. */
@unmanaged
export class Series {
  /** The two rows of float32 samples. */
  first: usize;
  second: usize;
  samples: usize;
  /** The samples less their mean, padded with zeros to the transform's size. */
  centred: usize;
  /** 0 when no feature reads it, as is `envelope`. */
  power: usize;
  envelope: Series;
  mean: v128;
  /** The central moments. */
  variance: v128;
  third: v128;
  fourth: v128;
  lowest: v128;
  highest: v128;
  /** Of the differences between neighbours. */
  stepMeanAbs: v128;
  stepVariance: v128;
  stepThird: v128;
  /** Without bin 0. */
  powerTotal: v128;

  sampleAt(place: usize): v128 {
    return v128.load(this.samples + place * PAIR);
  }
}

/** Fills the samples from the two rows. Their padding comes along. */
export function interleave(x: Series, count: usize): void {
  const first = x.first;
  const second = x.second;
  for (let at: usize = 0, target = x.samples; at < count * FLOAT; at += 2 * FLOAT, target += 2 * PAIR) {
    const a = f64x2.promote_low_f32x4(v128.load64_zero(first + at));
    const b = f64x2.promote_low_f32x4(v128.load64_zero(second + at));
    v128.store(target, v128.shuffle<f64>(a, b, 0, 2));
    v128.store(target, v128.shuffle<f64>(a, b, 1, 3), PAIR);
  }
}

/** Fills the samples of the envelope: |x[i] − x[i − 1]|, with the first value repeated. */
export function rectify(x: Series, count: usize): void {
  const target = x.envelope.samples;
  for (let at: usize = 1; at < count; at++) {
    v128.store(target + at * PAIR, f64x2.abs(sub(x.sampleAt(at), x.sampleAt(at - 1))));
  }
  v128.store(target, v128.load(target, PAIR));
}

/** From the samples: the mean, the centred samples, their moments and their extremes. */
export function centre(x: Series, count: usize): void {
  const samples = x.samples;
  const centred = x.centred;
  const n = both(f64(count));
  // Measuring from the first sample makes a constant signal exactly zero.
  const origin = v128.load(samples);
  let total = both(0);
  for (let at: usize = 0; at < count * PAIR; at += PAIR) total = add(total, sub(v128.load(samples + at), origin));
  const shift = div(total, n);

  let second = both(0);
  let third = second;
  let fourth = second;
  let lowest = second;
  let highest = second;
  for (let at: usize = 0; at < count * PAIR; at += PAIR) {
    const value = sub(sub(v128.load(samples + at), origin), shift);
    const square = mul(value, value);
    v128.store(centred + at, value);
    second = add(second, square);
    third = plusProduct(third, square, value);
    fourth = plusProduct(fourth, square, square);
    lowest = f64x2.pmin(lowest, value);
    highest = f64x2.pmax(highest, value);
  }
  x.mean = add(origin, shift);
  x.variance = div(second, n);
  x.third = div(third, n);
  x.fourth = div(fourth, n);
  x.lowest = lowest;
  x.highest = highest;
}

export function measureSteps(x: Series, count: usize): void {
  const n = both(f64(count - 1));
  const mean = div(sub(x.sampleAt(count - 1), x.sampleAt(0)), n);
  let absolute = both(0);
  let second = absolute;
  let third = absolute;
  let at = x.samples;
  const last = at + (count - 1) * PAIR;
  do {
    const step = sub(v128.load(at, PAIR), v128.load(at));
    const value = sub(step, mean);
    const square = mul(value, value);
    absolute = add(absolute, f64x2.pmax(step, sub(v128.load(at), v128.load(at, PAIR))));
    second = add(second, square);
    third = plusProduct(third, square, value);
    at += PAIR;
  } while (at < last);
  x.stepMeanAbs = div(absolute, n);
  x.stepVariance = div(second, n);
  x.stepThird = div(third, n);
}

export function absoluteSum(x: Series, count: usize): v128 {
  let total = both(0);
  for (let at: usize = 0; at < count * PAIR; at += PAIR) total = add(total, f64x2.abs(v128.load(x.centred + at)));
  return total;
}

/** How many samples are above a thousandth of the deviation. */
export function countAbove(x: Series, count: usize): v128 {
  const level = mul(both(1e-3), f64x2.sqrt(x.variance));
  let total = both(0);
  for (let at: usize = 0; at < count * PAIR; at += PAIR) {
    total = add(total, v128.and(both(1), f64x2.gt(v128.load(x.centred + at), level)));
  }
  return total;
}

/** How many neighbours differ in whether they are above a thousandth of the deviation. */
export function crossings(x: Series, count: usize): v128 {
  const level = mul(both(1e-3), f64x2.sqrt(x.variance));
  let total = i64x2.splat(0);
  let wasAbove = f64x2.gt(v128.load(x.centred), level);
  let at = x.centred + PAIR;
  const end = x.centred + count * PAIR;
  do {
    const isAbove = f64x2.gt(v128.load(at), level);
    // A true comparison is −1.
    total = i64x2.sub(total, v128.xor(wasAbove, isAbove));
    wasAbove = isAbove;
    at += PAIR;
  } while (at < end);
  return f64x2.convert_low_i32x4_s(v128.shuffle<i32>(total, total, 0, 2, 0, 2));
}

/** Σ a[i]·b[i], in four sums that do not wait for each other. It reads on to a multiple of four, where `b` has zeros. */
export function dot(a: usize, b: usize, count: usize): v128 {
  let first = both(0);
  let second = first;
  let third = first;
  let fourth = first;
  for (const end = a + count * PAIR; a < end; a += 4 * PAIR, b += 4 * PAIR) {
    first = plusProduct(first, v128.load(a), v128.load(b));
    second = plusProduct(second, v128.load(a, PAIR), v128.load(b, PAIR));
    third = plusProduct(third, v128.load(a, 2 * PAIR), v128.load(b, 2 * PAIR));
    fourth = plusProduct(fourth, v128.load(a, 3 * PAIR), v128.load(b, 3 * PAIR));
  }
  return add(add(first, second), add(third, fourth));
}

/** As `dot`, but both lanes of `a` meet the one lane that starts at `b`. */
export function dotLane(a: usize, b: usize, count: usize): v128 {
  let first = both(0);
  let second = first;
  let third = first;
  let fourth = first;
  for (const end = a + count * PAIR; a < end; a += 4 * PAIR, b += 4 * PAIR) {
    first = plusProduct(first, v128.load(a), v128.load64_splat(b));
    second = plusProduct(second, v128.load(a, PAIR), v128.load64_splat(b, PAIR));
    third = plusProduct(third, v128.load(a, 2 * PAIR), v128.load64_splat(b, 2 * PAIR));
    fourth = plusProduct(fourth, v128.load(a, 3 * PAIR), v128.load64_splat(b, 3 * PAIR));
  }
  return add(add(first, second), add(third, fourth));
}

/** −Σ p·ln p, over the shares of the power in bins 1 to `bins`. */
export function entropy(x: Series, bins: usize): v128 {
  const scale = div(both(1), x.powerTotal);
  let total = both(0);
  let at = x.power + PAIR;
  const last = x.power + bins * PAIR;
  do {
    const share = mul(v128.load(at), scale);
    // Of 0, `ln` gives a finite value, so an empty bin adds nothing.
    total = sub(total, mul(share, ln(share)));
    at += PAIR;
  } while (at <= last);
  return total;
}

/** The mean bin, weighted by power. */
export function centroid(x: Series, bins: usize): v128 {
  // Summing the tails counts bin k in k times.
  let tail = both(0);
  let weighted = tail;
  for (let first = x.power, at = first + bins * PAIR; at > first; at -= PAIR) {
    tail = add(tail, v128.load(at));
    weighted = add(weighted, tail);
  }
  return div(weighted, tail);
}
