// Finds three-axis sensors among a signal's channels, by their names.
import type { Sensors } from './sources.ts';
import { formatOfSignal, isSlow, type SignalSpec } from './spec.ts';

/** Names of sensors that feel gravity, the surest first. Apps that remove it from one sensor offer it in another. */
const GRAVITY_NAMES = [/grav/i, /total|including/i, /^(?!.*(lin|user)).*acc|^a$/i, /^(?!g$|m$|.*(gyr|mag))/i];

/** Those that run at the signal's rate. Under format 2, one of them tells where gravity points. */
export function findSensors(spec: SignalSpec): Sensors {
  const magnitudes = findTriples(spec).filter((axes) => !axes.some((axis) => isSlow(spec.channels[axis], spec)));
  if (formatOfSignal(spec) === 1 || magnitudes.length === 0) return { magnitudes };
  const names = magnitudes.map((axes) => sensorName(spec, axes));
  const places = GRAVITY_NAMES.map((pattern) => names.findIndex((name) => pattern.test(name)));
  return { magnitudes, gravity: places.find((place) => place >= 0) ?? 0 };
}

/** What the names of its axes share: `a` for `ax`, `ay` and `az`. */
export function sensorName({ channels }: SignalSpec, axes: readonly number[]): string {
  const [x, y] = axes.map((axis) => channels[axis].name);
  const stem = x
    .split('')
    .filter((letter, at) => letter === y[at])
    .join('');
  return stem.replace(/^[\s_.:-]+|[\s_.:-]+$/g, '').replace(/\s+/g, ' ') || 'xyz';
}

/** Three channels are one sensor when their names differ only in an x, a y and a z. */
function findTriples({ channels }: SignalSpec): number[][] {
  const names = channels.map(({ name }) => name);
  return names.flatMap((name) =>
    [...name.matchAll(/x/gi)]
      .map(({ 0: letter, index }) =>
        [...(letter === 'x' ? 'xyz' : 'XYZ')].map((axis) =>
          names.indexOf(name.slice(0, index) + axis + name.slice(index + 1)),
        ),
      )
      .filter((triple) => !triple.includes(-1))
      .slice(0, 1),
  );
}
