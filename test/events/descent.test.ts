import { expect, test } from 'vitest';
import { gradientOf, NOISE, SLOPE } from '../../src/events/descent.ts';
import { createRandom, uniform } from '../../src/learn/random.ts';

test('the gradient agrees with finite differences of the cost', () => {
  const random = createRandom('descent');
  const draw = (count, length) =>
    Array.from({ length: count }, () => Float32Array.from({ length }, () => 2 * uniform(random) - 1));
  const projection = { rows: draw(2, 4), prototypes: draw(5, 2), prototypeClasses: [0, 1, 2, 2, 2] };
  const points = draw(9, 4).map((scores, at) => ({ scores, classIndex: at % 3 }));
  const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
  const costOf = ({ scores, classIndex }) => {
    const { rows, prototypes, prototypeClasses } = projection;
    const distances = prototypes.map((prototype) =>
      rows.reduce((sum, row, at) => sum + (dot(row, scores) - prototype[at]) ** 2 + NOISE * dot(row, row), 0),
    );
    const [near, far] = [true, false].map((isOwn) =>
      Math.min(...distances.filter((_, at) => (prototypeClasses[at] === classIndex) === isOwn)),
    );
    return Math.log(1 + Math.exp((-SLOPE * (far - near)) / (far + near)));
  };

  const gradient = gradientOf(projection, points);
  for (const part of ['rows', 'prototypes']) {
    for (const [index, vector] of projection[part].entries()) {
      for (const [at, value] of [...vector.entries()]) {
        const [above, below] = [1e-3, -1e-3].map((step) => {
          vector[at] = value + step;
          return points.reduce((sum, point) => sum + costOf(point), 0);
        });
        vector[at] = value;
        expect(gradient[part][index][at]).toBeCloseTo((above - below) / 2e-3, 2);
      }
    }
  }
});
