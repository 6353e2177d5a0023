// A model has to serve devices that it was not fitted to, and those that it was fitted to show how devices differ.
import { group } from 'd3-array';
import type { Example } from '../learn/learner.ts';
import { below, type Random } from '../learn/random.ts';
import { type ClassSample, vectorsOf } from '../learn/reservoir.ts';
import { measureScaling } from '../learn/scaling.ts';

/** Fewer devices than this say little about the next one. */
const DEVICES_MIN = 3;
/** A class is scarce when the median class has this many times its examples. */
const SCARCITY = 4;
const COPIES_MAX = 8;

/** Whether several devices, or groups of a file, sent this class. */
export function isFromFleet({ examples }: ClassSample): boolean {
  return new Set(examples.map(({ device }) => device)).size >= DEVICES_MIN;
}

/**
 * The vectors of each class. A fit would draw its border tightly round a scarce class, so that one also gets copies of its
 * examples as other devices might have sent them: each is moved by what sets one device apart in a plentiful class.
 */
export function toppedUp(classes: readonly ClassSample[], random: Random): Float32Array[][] {
  const counts = classes.map(({ examples }) => examples.length).sort((a, b) => a - b);
  const median = counts[Math.floor(counts.length / 2)];
  const isScarce = ({ examples }: ClassSample): boolean => SCARCITY * examples.length <= median;
  const plentiful = classes.filter((sample) => !isScarce(sample) && isFromFleet(sample));
  if (plentiful.length === 0 || !classes.some(isScarce)) return classes.map(vectorsOf);

  const deviceOffsets = plentiful.flatMap(deviceOffsetsOf);
  return classes.map((sample) => {
    const own = vectorsOf(sample);
    if (!isScarce(sample)) return own;
    const copies = Array.from({ length: Math.min(COPIES_MAX * own.length, median - own.length) }, (_, turn) => {
      const offset = deviceOffsets[below(random, deviceOffsets.length)];
      return own[turn % own.length].map((value, feature) => value + offset[feature]);
    });
    return [...own, ...copies];
  });
}

export function byDevice(examples: readonly Example[]): Example[][] {
  return [...group(examples, ({ device }) => device).values()];
}

/** For each device, how far its mean lies from the class's. That is 0 in a feature that the device lacks. */
function deviceOffsetsOf({ examples }: ClassSample): Float32Array[] {
  const meanOf = (some: Example[]): Float32Array => measureScaling([some.map(({ values }) => values)]).offsets;
  const centre = meanOf(examples);
  return byDevice(examples).map((own) => meanOf(own).map((mean, feature) => mean - centre[feature] || 0));
}
