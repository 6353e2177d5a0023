// Stochastic descent on Φ(μ), with μ = (d⁺ − d⁻) / (d⁺ + d⁻), d = ‖Ω(x − w)‖² and Φ the logistic function.
// The model's `noise` is added to both distances.
import { addColumnSquares, addOuter, addPull, BAND_ROWS, packBand, projectDifference, scaleColumns } from './bands';
import { addScaled, FLOAT, scale, shortenings, subtract, TINY } from './vectors';

/** A sample this far on the right side of the border teaches nothing. */
const SETTLED_MARGIN: f32 = -0.9;
const POWER_MEMORY_UPDATES: f64 = 1000;
const STEP_CLIP: f64 = 5;
const SHRINK_EVERY_UPDATES: u64 = 16;
/** Where this many prototypes share an Ω, routines over many rows project each row once, and compare it with their Ωw. */
const SHARING_MIN: usize = 6;
/** Descent finds its two winners by Ωw that are up to this many steps old, and then measures those two exactly. */
const PLACES_AGE_MAX: usize = 12;

/** Written by ../lvq.ts, in this order. */
@unmanaged
class Model {
  updates: f64;
  prototypePower: f64;
  matrixPower: f64;
  prototypeRate: f64;
  matrixRate: f64;
  sparsity: f64;
  slope: f64;
  noise: f64;
  size: usize;
  rank: usize;
  prototypeCount: usize;
  prototypesPerClass: usize;
  prototypesPerMatrix: usize;
  prototypes: usize;
  matrices: usize;
  /** Ω(x − w) and its squared length for each prototype, as `measure` left them. */
  projections: usize;
  distances: usize;
  /** Room for the vectors of a band. */
  scratch: usize;
  /** Ωw for each prototype, and after them room for Ωx. */
  places: usize;
  zeros: usize;

  prototypeAt(prototype: usize): usize {
    return this.prototypes + prototype * this.size;
  }

  bandOf(prototype: usize, row: usize): usize {
    return this.matrices + ((prototype / this.prototypesPerMatrix) * this.rank + row) * this.size;
  }

  /** Of the band that starts at this row of an Ω. */
  rowsFrom(row: usize): usize {
    return min(BAND_ROWS, this.rank - row);
  }

  projectionOf(prototype: usize): usize {
    return this.projections + prototype * this.rank * FLOAT;
  }

  /** Each has room for the values that a projection writes past its end. */
  placeOf(prototype: usize): usize {
    return this.places + prototype * (this.rank + BAND_ROWS) * FLOAT;
  }

  distanceTo(prototype: usize): f32 {
    return load<f32>(this.distances + prototype * FLOAT);
  }
}

/** Turns every Ω from plain rows into the bands that all other routines take, or back. */
export function arrange(model: Model, back: bool): void {
  for (let prototype: usize = 0; prototype < model.prototypeCount; prototype += model.prototypesPerMatrix) {
    for (let row: usize = 0; row < model.rank; row += BAND_ROWS) {
      packBand(model.bandOf(prototype, row), model.rowsFrom(row), model.size, back, model.scratch);
    }
  }
}

/** Measures the distance from x to every prototype. */
export function measure(model: Model, x: usize): void {
  for (let prototype: usize = 0; prototype < model.prototypeCount; prototype++) measureOne(model, x, prototype);
}

function measureOne(model: Model, x: usize, prototype: usize): void {
  const projection = model.projectionOf(prototype);
  projectFor(model, prototype, projection, x, model.prototypeAt(prototype));
  let distance: f32 = 0;
  for (let row: usize = 0; row < model.rank; row++) {
    const coordinate = load<f32>(projection + row * FLOAT);
    distance += coordinate * coordinate;
  }
  store<f32>(model.distances + prototype * FLOAT, distance);
}

/** Writes Ω(a − b) under a prototype's Ω, and up to five values after it. */
function projectFor(model: Model, prototype: usize, target: usize, a: usize, b: usize): void {
  for (let row: usize = 0; row < model.rank; row += BAND_ROWS) {
    projectDifference(target + row * FLOAT, model.bandOf(prototype, row), model.rowsFrom(row), a, b, model.size);
  }
}

/** Readies `measureRow`. */
function placePrototypes(model: Model): void {
  if (model.prototypesPerMatrix < SHARING_MIN) return;
  for (let prototype: usize = 0; prototype < model.prototypeCount; prototype++) {
    projectFor(model, prototype, model.placeOf(prototype), model.prototypeAt(prototype), model.zeros);
  }
}

/** Measures the distances alone, to the prototypes as they were last placed. */
function measureRow(model: Model, x: usize): void {
  if (model.prototypesPerMatrix < SHARING_MIN) {
    measure(model, x);
    return;
  }
  const point = model.placeOf(model.prototypeCount);
  const length = model.rank * FLOAT;
  for (let prototype: usize = 0, next: usize = 0; prototype < model.prototypeCount; prototype++) {
    if (prototype === next) {
      projectFor(model, prototype, point, x, model.zeros);
      next += model.prototypesPerMatrix;
    }
    const place = model.placeOf(prototype);
    let distance: f32 = 0;
    for (let at: usize = 0; at < length; at += FLOAT) {
      const difference = load<f32>(point + at) - load<f32>(place + at);
      distance += difference * difference;
    }
    store<f32>(model.distances + prototype * FLOAT, distance);
  }
}

/** One update, at `share` of the model's rates. It takes two classes. */
export function step(model: Model, x: usize, label: usize, share: f64): void {
  measure(model, x);
  update(model, x, nearest(model, label, true), nearest(model, label, false), share);
}

/** Moves the two winners, which have been measured. */
function update(model: Model, x: usize, own: usize, rival: usize, share: f64): void {
  const ownDistance: f64 = model.distanceTo(own);
  const rivalDistance: f64 = model.distanceTo(rival);
  const sum = ownDistance + rivalDistance + 2 * model.noise;
  const margin = (ownDistance - rivalDistance) / sum;
  if (sum < TINY || margin < SETTLED_MARGIN) return;

  // With p = Ω(x − w) and weight = 2·∂Φ/∂d, the gradients are −weight·Ωᵀp for w and weight·p(x − w)ᵀ for Ω.
  const loss = logistic(model.slope * margin);
  const common = (4 * model.slope * loss * (1 - loss)) / (sum * sum);
  const ownWeight = common * (rivalDistance + model.noise);
  const rivalWeight = -common * (ownDistance + model.noise);

  // Each winner gets x − w and, after it, Ωᵀp. Both need theirs before either moves, since they may share Ω.
  const size = model.size;
  const ownVectors = model.scratch;
  const rivalVectors = model.scratch + 2 * size;
  const prototypeSquare =
    ownWeight * ownWeight * pull(model, own, ownVectors + size) +
    rivalWeight * rivalWeight * pull(model, rival, rivalVectors + size);
  const matrixSquare =
    ownWeight * ownWeight * ownDistance * subtract(ownVectors, x, model.prototypeAt(own), size) +
    rivalWeight * rivalWeight * rivalDistance * subtract(rivalVectors, x, model.prototypeAt(rival), size);

  model.updates++;
  const memory = min(model.updates, POWER_MEMORY_UPDATES);
  model.prototypePower += (prototypeSquare - model.prototypePower) / memory;
  model.matrixPower += (matrixSquare - model.matrixPower) / memory;
  const prototypeStep = (share * model.prototypeRate) / divisor(model.prototypePower, prototypeSquare);
  const matrixStep = (share * model.matrixRate) / divisor(model.matrixPower, matrixSquare);
  move(model, own, ownVectors, f32(prototypeStep * ownWeight), f32(matrixStep * ownWeight));
  move(model, rival, rivalVectors, f32(prototypeStep * rivalWeight), f32(matrixStep * rivalWeight));

  if (u64(model.updates) % SHRINK_EVERY_UPDATES === 0) {
    shrink(model, f32(f64(SHRINK_EVERY_UPDATES) * share * model.matrixRate * model.sparsity));
  }
}

/** One update for each row listed in `order`, while the share of the rates moves evenly between the two given. */
export function train(model: Model, rows: usize, labels: usize, order: usize, count: usize, from: f64, to: f64): void {
  for (let turn: usize = 0; turn < count; turn++) {
    const row = load<usize>(order + turn * 4);
    const x = rows + row * model.size;
    const label = load<usize>(labels + row * 4);
    if (turn % PLACES_AGE_MAX === 0) placePrototypes(model);
    measureRow(model, x);
    const own = nearest(model, label, true);
    const rival = nearest(model, label, false);
    if (model.prototypesPerMatrix >= SHARING_MIN) {
      // In rising order, since a projection writes past its end.
      measureOne(model, x, min(own, rival));
      measureOne(model, x, max(own, rival));
    }
    update(model, x, own, rival, from + ((to - from) * f64(turn)) / f64(count));
  }
}

/** The sum of Φ(μ) over rows of one class. */
export function cost(model: Model, rows: usize, rowCount: usize, label: usize): f64 {
  let sum: f64 = 0;
  placePrototypes(model);
  for (let row: usize = 0; row < rowCount; row++) {
    measureRow(model, rows + row * model.size);
    sum += logistic(model.slope * marginOf(model, nearest(model, label, true), nearest(model, label, false)));
  }
  return sum;
}

/** For each row, writes its margin μ, and the nearest prototypes of its own class and of any other. */
export function contest(
  model: Model,
  rows: usize,
  labels: usize,
  rowCount: usize,
  margins: usize,
  owns: usize,
  rivals: usize,
): void {
  placePrototypes(model);
  for (let row: usize = 0; row < rowCount; row++) {
    measureRow(model, rows + row * model.size);
    const label = load<usize>(labels + row * 4);
    const own = nearest(model, label, true);
    const rival = nearest(model, label, false);
    store<f32>(margins + row * FLOAT, f32(marginOf(model, own, rival)));
    store<f32>(owns + row * FLOAT, f32(own));
    store<f32>(rivals + row * FLOAT, f32(rival));
  }
}

function marginOf(model: Model, own: usize, rival: usize): f64 {
  const ownDistance = model.distanceTo(own);
  const rivalDistance = model.distanceTo(rival);
  return (ownDistance - rivalDistance) / max(ownDistance + rivalDistance + 2 * model.noise, TINY);
}

function logistic(value: f64): f64 {
  return 1 / (1 + Math.exp(-value));
}

/** The running root mean square of the gradient's norm, or more where that would allow too long a step. */
function divisor(power: f64, square: f64): f64 {
  return sqrt(max(power, square / (STEP_CLIP * STEP_CLIP))) + TINY;
}

/** The nearest prototype inside or outside a class. */
function nearest(model: Model, label: usize, inside: bool): usize {
  const first = label * model.prototypesPerClass;
  let winner: usize = 0;
  let least: f32 = f32.POSITIVE_INFINITY;
  for (let prototype: usize = 0; prototype < model.prototypeCount; prototype++) {
    const isInside = prototype >= first && prototype < first + model.prototypesPerClass;
    if (isInside === inside && model.distanceTo(prototype) < least) {
      least = model.distanceTo(prototype);
      winner = prototype;
    }
  }
  return winner;
}

/** Writes Ωᵀp, and gives its squared length. */
function pull(model: Model, prototype: usize, target: usize): f64 {
  const projection = model.projectionOf(prototype);
  let square: f32 = 0;
  for (let row: usize = 0; row < model.rank; row += BAND_ROWS) {
    square = addPull(
      target,
      model.bandOf(prototype, row),
      model.rowsFrom(row),
      projection + row * FLOAT,
      model.size,
      row === 0,
    );
  }
  return square;
}

function move(model: Model, prototype: usize, vectors: usize, prototypeStep: f32, matrixStep: f32): void {
  const size = model.size;
  const projection = model.projectionOf(prototype);
  addScaled(model.prototypeAt(prototype), vectors + size, prototypeStep, size);
  for (let row: usize = 0; row < model.rank; row += BAND_ROWS) {
    addOuter(model.bandOf(prototype, row), model.rowsFrom(row), -matrixStep, projection + row * FLOAT, vectors, size);
  }
}

/**
 * The proximal step of group lasso: shortens every column, across all Ω, by `amount` or to zero. Then scales them so
 * that the squares of an Ω sum to 1 on average.
 */
function shrink(model: Model, amount: f32): void {
  const size = model.size;
  const factors = model.scratch;
  memory.fill(factors, 0, size);
  for (let prototype: usize = 0; prototype < model.prototypeCount; prototype += model.prototypesPerMatrix) {
    for (let row: usize = 0; row < model.rank; row += BAND_ROWS) {
      addColumnSquares(factors, model.bandOf(prototype, row), model.rowsFrom(row), size);
    }
  }
  const remaining = shortenings(factors, size, amount);
  // With every column at zero there would be no gradient to bring one back.
  if (remaining < TINY) return;
  scale(factors, factors, sqrt(f32(model.prototypeCount / model.prototypesPerMatrix) / remaining), size);
  for (let prototype: usize = 0; prototype < model.prototypeCount; prototype += model.prototypesPerMatrix) {
    for (let row: usize = 0; row < model.rank; row += BAND_ROWS) {
      scaleColumns(model.bandOf(prototype, row), model.rowsFrom(row), factors, size);
    }
  }
}
