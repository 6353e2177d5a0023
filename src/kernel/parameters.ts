/** Which prototypes share an Ω: all of them, those of a class, or none. */
export type Metric = 'global' | 'class' | 'prototype';

export interface Shape {
  /** Rows in each Ω. */
  rank: number;
  metric: Metric;
  prototypesPerClass: number;
}

/** A classifier under d(x, w) = ‖Ω(x − w)‖², on standardised features. */
export interface Parameters extends Shape {
  featureCount: number;
  classCount: number;
  /** Every prototype, class after class. */
  prototypes: Float32Array;
  /** Every Ω, row by row, in the order of the prototypes. */
  matrices: Float32Array;
}

/** The running mean squares of the gradient's norm, whose roots divide each step. */
export interface Pace {
  updates: number;
  prototypePower: number;
  matrixPower: number;
}

export interface Descent {
  /** The lengths of a typical step. */
  prototypeRate: number;
  matrixRate: number;
  /** The weight of the group lasso penalty. */
  sparsity: number;
  /** The steepness of the logistic cost. */
  slope: number;
  /** Added to every distance in the cost, as noise of this variance on every feature would be on average. */
  noise: number;
}

/** A value's standard score is (value − offset) · gain. A feature that never varied has a gain of 0. */
export interface Scaling {
  offsets: Float32Array;
  gains: Float32Array;
  /** Where each feature's scores are clipped, in learning and on devices alike. By default at `SCORE_MAX`. */
  limits?: Float32Array;
}

/** Values are clipped this many deviations from their mean. */
export const SCORE_MAX = 6;

export function limitsOf({ gains, limits }: Scaling): Float32Array {
  return limits ?? gains.map(() => SCORE_MAX);
}

/** Of the logistic function that turns a margin into a cost, and into a confidence. */
export const SLOPE = 4;

export const AT_REST: Pace = { updates: 0, prototypePower: 0, matrixPower: 0 };

export function matrixCountOf({ metric, prototypesPerClass }: Shape, classCount: number): number {
  return { global: Math.min(1, classCount), class: classCount, prototype: classCount * prototypesPerClass }[metric];
}

/** Prototype p is measured by matrix ⌊p / this⌋. */
export function prototypesPerMatrix(shape: Shape, classCount: number): number {
  return (classCount * shape.prototypesPerClass) / matrixCountOf(shape, classCount);
}
