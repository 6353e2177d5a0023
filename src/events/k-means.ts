import { below, type Random, uniform } from '../learn/random.ts';
import { addScaled, dot } from '../learn/vectors.ts';

const ITERATIONS = 6;
/** A smaller cluster is a few outliers, whose mean would tell nothing. */
const MEMBERS_MIN = 4;

/** The indexes of the points in each of at most `count` clusters, from a k-means++ start. */
export function kMeans(points: readonly Float32Array[], count: number, random: Random): number[][] {
  const norms = points.map((point) => dot(point, point));
  const distancesTo = (centre: Float32Array): number[] => {
    const norm = dot(centre, centre);
    return points.map((point, at) => Math.max(0, norms[at] + norm - 2 * dot(point, centre)));
  };
  let distances = [distancesTo(points[below(random, points.length)])];
  while (distances.length < count) {
    const least = points.map((_, at) => Math.min(...distances.map((each) => each[at])));
    let left = uniform(random) * least.reduce((sum, distance) => sum + distance, 0);
    const drawn = least.findIndex((distance) => {
      left -= distance;
      return left <= 0;
    });
    distances.push(distancesTo(points.at(drawn) as Float32Array));
  }

  let clusters: number[][] = [[...points.keys()]];
  for (let turn = 0; turn < ITERATIONS && count > 1; turn++) {
    const members = distances.map((): number[] => []);
    for (const at of points.keys()) {
      const own = distances.map((each) => each[at]);
      members[own.indexOf(Math.min(...own))].push(at);
    }
    if (!members.some(({ length }) => length >= MEMBERS_MIN)) break;
    clusters = members.filter(({ length }) => length >= MEMBERS_MIN);
    distances = clusters.map((cluster) => {
      const centre = new Float32Array(points[0].length);
      for (const at of cluster) addScaled(centre, points[at], 1 / cluster.length);
      return distancesTo(centre);
    });
  }
  return clusters;
}
