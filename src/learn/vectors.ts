type Vector = Float32Array | Float64Array;

/** What is left of a vector after its projections are taken away is rounding, if it is this much shorter. */
const INDEPENDENCE_MIN = 1e-5;

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}

/** target += factor·source */
export function addScaled(target: Vector, source: Vector, factor: number): void {
  for (let at = 0; at < target.length; at++) target[at] += factor * source[at];
}

/** The unit vector along what an orthonormal basis does not explain of a vector, or zeros if it explains it all. */
export function orthonormal(vector: Float32Array, basis: readonly Float32Array[]): Float32Array {
  const rest = residual(vector, basis);
  const norm = Math.sqrt(dot(rest, rest));
  return norm > INDEPENDENCE_MIN * Math.sqrt(dot(vector, vector)) ? rest.map((value) => value / norm) : rest.fill(0);
}

/** What an orthonormal basis does not explain of a vector. */
export function residual(vector: Float32Array, basis: readonly Float32Array[]): Float32Array {
  const rest = vector.slice();
  for (const axis of basis) addScaled(rest, axis, -dot(rest, axis));
  return rest;
}

/** The values of some features, in their order. */
export function pick(values: Float32Array, features: readonly number[]): number[] {
  return features.map((feature) => values[feature]);
}

/** Views of the rows of a matrix that is stored row after row. */
export function splitRows(values: Float32Array, width: number): Float32Array[] {
  return Array.from({ length: values.length / width }, (_, row) => values.subarray(row * width, (row + 1) * width));
}

/** Of each column. Missing values are left out, and a column without any others has NaN. */
export function meanAndDeviation(rows: readonly Float32Array[]): { mean: Float64Array; deviation: Float64Array } {
  const [counts, mean, squares] = [0, 1, 2].map(() => new Float64Array(rows[0].length));
  for (const row of rows) {
    for (let at = 0; at < row.length; at++) {
      if (Number.isNaN(row[at])) continue;
      const step = row[at] - mean[at];
      mean[at] += step / ++counts[at];
      squares[at] += step * (row[at] - mean[at]);
    }
  }
  return {
    mean: mean.map((value, at) => (counts[at] > 0 ? value : Number.NaN)),
    deviation: squares.map((square, at) => Math.sqrt(square / counts[at])),
  };
}
