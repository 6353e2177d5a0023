import type { Measure } from './measure.ts';

/** No value counts as less than this share of its vector's largest, so the logarithms stay finite. */
const FLOOR = 1e-6;

/**
 * The γ-divergence, which compares shapes and ignores amplitude. At γ = 1 it is the Cauchy-Schwarz divergence, and only
 * there is it symmetric.
 *
 *   D(p, q) = ln Σp^(γ+1) / (γ(γ+1)) + ln Σq^(γ+1) / (γ+1) − ln Σp·q^γ / γ
 *
 * With each vector scaled so that its (γ+1)th powers sum to 1, only the last term is left. A prepared vector is those
 * n scaled values, then their γth powers, then the scale.
 */
export function gammaDivergence(gamma: number, shift: number): Measure {
  return {
    prepare(values) {
      const count = values.length;
      let largest = 0;
      for (let at = 0; at < count; at++) largest = Math.max(largest, values[at] + shift);
      const prepared = new Float64Array(2 * count + 1);
      let sum = 0;
      for (let at = 0; at < count; at++) {
        // A vector with nothing positive in it counts as flat.
        prepared[at] = largest > 0 ? Math.max(FLOOR, (values[at] + shift) / largest) : 1;
        prepared[count + at] = prepared[at] ** gamma;
        sum += prepared[at] * prepared[count + at];
      }
      const scale = sum ** (-1 / (gamma + 1));
      const scaleOfPowers = scale ** gamma;
      for (let at = 0; at < count; at++) {
        prepared[at] *= scale;
        prepared[count + at] *= scaleOfPowers;
      }
      prepared[2 * count] = largest > 0 ? scale / largest : 0;
      return prepared;
    },
    between: (p, q) => Math.max(0, -Math.log(overlap(p, q)) / gamma),
    // ∂D/∂qᵢ = qᵢ^γ / Σq^(γ+1) − pᵢ·qᵢ^(γ−1) / Σp·q^γ
    gradient(p, q) {
      const count = (p.length - 1) / 2;
      const total = overlap(p, q);
      return new Float64Array(count).map((_, at) => q[2 * count] * q[count + at] * (1 - p[at] / q[at] / total));
    },
  };
}

/** Σp·q^γ. */
function overlap(p: Float64Array, q: Float64Array): number {
  const count = (p.length - 1) / 2;
  let sum = 0;
  for (let at = 0; at < count; at++) sum += p[at] * q[count + at];
  return sum;
}
