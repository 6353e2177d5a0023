// What features are computed from: channels, and series that are derived from the three axes of a sensor.
// Derived samples are rounded at each step as float32 arithmetic is, so that a microcontroller starts from the same ones.

export interface Sensors {
  /** The three channels of each three-axis sensor. */
  magnitudes: number[][];
  /** Which of those sensors points along gravity on average. Without one there are no vertical and horizontal parts. */
  gravity?: number;
}

/** A sensor's Euclidean norm, its part along gravity, or the norm of its part across gravity. */
export type Derivation = 'magnitude' | 'vertical' | 'horizontal';

export interface DerivedSource {
  derivation: Derivation;
  sensor: number;
}

type Axes = readonly Float32Array[];

const round = Math.fround;

/** In the order of their numbers, which count on from the last channel. */
export function derivedSources({ magnitudes, gravity }: Sensors): DerivedSource[] {
  const derivations: Derivation[] = gravity === undefined ? ['magnitude'] : ['magnitude', 'vertical', 'horizontal'];
  return derivations.flatMap((derivation) => magnitudes.map((_, sensor) => ({ derivation, sensor })));
}

/** The sensors that a derived source reads. */
export function sensorsRead({ gravity }: Sensors, { derivation, sensor }: DerivedSource): number[] {
  return derivation === 'magnitude' ? [sensor] : [sensor, gravity as number];
}

export function derive(sensors: Sensors, source: DerivedSource, channels: readonly Float32Array[]): Float32Array {
  const [axes, gravity] = sensorsRead(sensors, source).map((sensor) =>
    sensors.magnitudes[sensor].map((axis) => channels[axis]),
  );
  const [x, y, z] = axes;
  if (source.derivation === 'magnitude') return x.map((_, i) => norm(x[i], y[i], z[i]));

  const [ux, uy, uz] = directionOf(gravity);
  const vertical = x.map((_, i) => round(round(x[i] * ux) + round(y[i] * uy)) + round(z[i] * uz));
  if (source.derivation === 'vertical') return vertical;
  return vertical.map((along, i) =>
    norm(round(x[i] - round(along * ux)), round(y[i] - round(along * uy)), round(z[i] - round(along * uz))),
  );
}

/** The unit vector along a sensor's mean, or zeros when the mean is zero. */
function directionOf(axes: Axes): number[] {
  const [x, y, z] = axes.map((samples) => samples.reduce((sum, sample) => round(sum + sample), 0));
  const length = norm(x, y, z);
  return [x, y, z].map((sum) => (length === 0 ? 0 : round(sum / length)));
}

function norm(x: number, y: number, z: number): number {
  return round(Math.sqrt(round(round(round(x * x) + round(y * y)) + round(z * z))));
}
