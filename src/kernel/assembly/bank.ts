// The feature bank of docs/model-format.md, two sources at a time. ../../signal/features.ts is its plain twin.
import { add, both, div, ln, mul, PAIR, plusProduct, sub, sum } from './pairs';
// biome-ignore lint/style/useImportType: AssemblyScript has no imports of types alone.
import {
  absoluteSum,
  centre,
  centroid,
  countAbove,
  crossings,
  dot,
  dotLane,
  entropy,
  interleave,
  measureSteps,
  rectify,
  Series,
} from './series';
// biome-ignore lint/style/useImportType: AssemblyScript has no imports of types alone.
import { align, magnitude, Sensor } from './sources';
import { powerSpectrum } from './spectrum';

const FLAT: f64 = 1e-20;
const BAND_FLOOR: f64 = 1e-6;

/** In the order of FEATURE_KINDS. */
enum Kind {
  Mean,
  Deviation,
  LogVariance,
  Min,
  Max,
  Skew,
  LogKurtosis,
  LogMeanSquare,
  DiffMeanAbs,
  DiffSkew,
  ZeroCrossings,
  Autocorrelation,
  Entropy,
  Centroid,
  Band,
  Correlation,
  LogCrest,
  Envelope,
  Last,
  Slope,
  Window,
  Spectrum,
  Segment,
  Rotation,
  AbsDeviation,
  AboveMean,
}

/** Written by ../bank.ts, in this order, as are the three kinds of record that it lists. */
@unmanaged
class Plan {
  window: usize;
  transformSize: usize;
  roots: usize;
  scratch: usize;
  /** 0 when no source is aligned with gravity. */
  gravity: Sensor;
  sensors: usize;
  sensorsEnd: usize;
  series: usize;
  seriesEnd: usize;
  jobs: usize;
  jobsEnd: usize;
}

/** One formula on both lanes of a series. Where it takes another source, `a` is the other series and `b` the lane in it. */
@unmanaged
class Job {
  series: Series;
  kind: Kind;
  a: usize;
  b: usize;
  /** Where each lane's value goes. */
  first: usize;
  second: usize;
}

/** From the rows of samples to the features. */
export function extract(plan: Plan): void {
  for (let at = plan.sensors; at < plan.sensorsEnd; at += offsetof<Sensor>()) {
    magnitude(changetype<Sensor>(at), plan.window);
    if (changetype<usize>(plan.gravity) !== 0) align(changetype<Sensor>(at), plan.gravity, plan.window);
  }
  for (let at = plan.series; at < plan.seriesEnd; at += offsetof<Series>()) prepare(plan, changetype<Series>(at));
  for (let at = plan.jobs; at < plan.jobsEnd; at += offsetof<Job>()) {
    const job = changetype<Job>(at);
    const values = f32x4.demote_f64x2_zero(
      orMissing(formula(job, plan.window, plan.transformSize / 2), job.series.mean),
    );
    v128.store32_lane(job.first, values, 0);
    v128.store32_lane(job.second, values, 1);
  }
}

function prepare(plan: Plan, x: Series): void {
  interleave(x, plan.window);
  measureSteps(x, plan.window);
  analyse(plan, x);
  if (changetype<usize>(x.envelope) === 0) return;
  rectify(x, plan.window);
  analyse(plan, x.envelope);
}

function analyse(plan: Plan, x: Series): void {
  centre(x, plan.window);
  if (x.power === 0) return;
  powerSpectrum(x.power, x.centred, plan.window, plan.transformSize, plan.roots, plan.scratch);
  x.powerTotal = sum(x.power, 1, plan.transformSize / 2 + 1);
}

function formula(job: Job, count: usize, bins: usize): v128 {
  const x = job.series;
  const variance = x.variance;
  switch (job.kind) {
    case Kind.Mean:
      return x.mean;
    case Kind.Deviation:
      return f64x2.sqrt(variance);
    case Kind.LogVariance:
      return logEnergy(variance);
    case Kind.Min:
      return f64x2.neg(f64x2.abs(x.lowest));
    case Kind.Max:
      return x.highest;
    case Kind.Skew:
      return skew(x.third, variance);
    case Kind.LogKurtosis:
      return unlessFlat(ln(div(x.fourth, mul(variance, variance))), variance);
    case Kind.LogMeanSquare:
      return logEnergy(plusProduct(variance, x.mean, x.mean));
    case Kind.DiffMeanAbs:
      return x.stepMeanAbs;
    case Kind.DiffSkew:
      return skew(x.stepThird, x.stepVariance);
    case Kind.ZeroCrossings:
      return unlessFlat(div(crossings(x, count), both(f64(count - 1))), variance);
    case Kind.Autocorrelation:
      return pearson(dot(x.centred, x.centred + job.a * PAIR, count - job.a), count, variance, variance);
    case Kind.Entropy:
      return unlessFlat(div(entropy(x, bins), ln(both(f64(bins)))), variance);
    case Kind.Centroid:
      return unlessFlat(div(centroid(x, bins), both(f64(bins))), variance);
    case Kind.Band:
      return logEnergy(plusProduct(sum(x.power, job.a, job.b), both(BAND_FLOOR), variance));
    case Kind.Correlation:
      return correlation(job, dotLane(x.centred, otherSamples(job), count), count);
    case Kind.LogCrest:
      return unlessFlat(ln(div(f64x2.pmax(x.highest, f64x2.neg(x.lowest)), f64x2.sqrt(variance))), variance);
    case Kind.Envelope:
      return ln(add(modulation(x.envelope, job.a, job.b), both(BAND_FLOOR)));
    case Kind.Last:
      return x.sampleAt(count - 1);
    case Kind.Slope:
      return sub(x.sampleAt(count - 1), x.sampleAt(0));
    case Kind.Window:
      return x.sampleAt(job.a);
    case Kind.Spectrum:
      return f64x2.sqrt(v128.load(x.power + job.a * PAIR));
    case Kind.Segment:
      return div(sum(x.centred, job.a, job.b), both(f64(job.b - job.a)));
    case Kind.Rotation:
      return correlation(job, signedArea(x.centred, otherSamples(job), count), count);
    case Kind.AbsDeviation:
      return unlessFlat(div(absoluteSum(x, count), mul(both(f64(count)), f64x2.sqrt(variance))), variance);
    case Kind.AboveMean:
      return unlessFlat(div(countAbove(x, count), both(f64(count))), variance);
    default:
      return unreachable();
  }
}

function logEnergy(energy: v128): v128 {
  return ln(add(energy, both(FLAT)));
}

function skew(third: v128, variance: v128): v128 {
  return unlessFlat(div(third, mul(variance, f64x2.sqrt(variance))), variance);
}

function pearson(products: v128, count: usize, variance: v128, otherVariance: v128): v128 {
  const value = div(products, mul(both(f64(count)), f64x2.sqrt(mul(variance, otherVariance))));
  return unlessFlat(value, f64x2.pmin(variance, otherVariance));
}

/** The other source's lane of its centred samples. */
function otherSamples(job: Job): usize {
  return changetype<Series>(job.a).centred + job.b * sizeof<f64>();
}

/** A sum of products with the other source, over both deviations. */
function correlation(job: Job, products: v128, count: usize): v128 {
  const otherVariance = v128.load64_splat(job.a + job.b * sizeof<f64>(), offsetof<Series>('variance'));
  return orMissing(pearson(products, count, job.series.variance, otherVariance), otherVariance);
}

/** Σ (x[i]·y[i + 1] − x[i + 1]·y[i]) / 2. Both end in zeros. */
function signedArea(x: usize, y: usize, count: usize): v128 {
  return mul(both(0.5), sub(dotLane(x, y + PAIR, count), dotLane(x + PAIR, y, count)));
}

function modulation(envelope: Series, from: usize, to: usize): v128 {
  return div(sum(envelope.power, from, to), plusProduct(both(FLAT), envelope.mean, envelope.mean));
}

function unlessFlat(value: v128, variance: v128): v128 {
  return v128.andnot(value, f64x2.lt(variance, both(FLAT)));
}

/** NaN, always with the same bits, in the lanes where `witness` is NaN. */
function orMissing(value: v128, witness: v128): v128 {
  return v128.bitselect(value, both(f64.NaN), f64x2.eq(witness, witness));
}
