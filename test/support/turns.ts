import { type Random, uniform } from '../../src/learn/random.ts';

/**
 * A window of three-axis sensors, turned about a random axis by Rodrigues's formula. Without `degrees` every rotation has
 * the same chance: its angle then has a density of sin²(θ / 2).
 */
export function turned(channels: Float32Array[], random: Random, degrees?: number): Float32Array[] {
  const [height, longitude] = [2 * uniform(random) - 1, 2 * Math.PI * uniform(random)];
  const radius = Math.sqrt(1 - height ** 2);
  const axis = [radius * Math.cos(longitude), radius * Math.sin(longitude), height];
  let angle = degrees === undefined ? undefined : (degrees * Math.PI) / 180;
  while (angle === undefined) {
    const drawn = Math.PI * uniform(random);
    if (uniform(random) < Math.sin(drawn / 2) ** 2) angle = drawn;
  }
  return channels.map((samples, channel) => {
    const [first, own] = [channel - (channel % 3), channel % 3];
    const [next, last] = [(own + 1) % 3, (own + 2) % 3];
    return samples.map((sample, at) => {
      const along = axis.reduce((sum, part, index) => sum + part * channels[first + index][at], 0);
      const across = axis[next] * channels[first + last][at] - axis[last] * channels[first + next][at];
      return sample * Math.cos(angle) + across * Math.sin(angle) + axis[own] * along * (1 - Math.cos(angle));
    });
  });
}
