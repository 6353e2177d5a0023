import { type Detector, HOPS_MAX, VOTES_MAX } from './detector.ts';
import { check, readBin, readInteger, readList, toBin } from './fields.ts';
import type { Inputs } from './inputs.ts';

/** A classifier inside a detector. It is a kind of its own so that a reader which cannot detect refuses it. */
export const DETECTOR_KIND = 4;

export function encodeDetector({ votes, threshold, wait, lengths, rest }: Detector, classifier: unknown[]): unknown[] {
  return [DETECTOR_KIND, classifier, votes, threshold, wait, lengths, toBin(rest)];
}

/** Also gives the classifier inside, which is still to be decoded. */
export function decodeDetector(
  value: unknown,
  { columns, bank }: Inputs,
  classCount: number,
): { detector: Detector; classifier: unknown } {
  const [, classifier, votesField, threshold, wait, lengths, restField] = readList(value, 'detector', 7);
  check(bank !== undefined && classCount > 1, 'detector');
  const votes = readInteger(votesField, 'votes', 1, VOTES_MAX);
  const rest = readBin(restField, 'ranges at rest', Float32Array);
  check(rest.length === 0 || rest.length === columns.length, 'ranges at rest');
  return {
    classifier,
    detector: {
      votes,
      threshold: readInteger(threshold, 'threshold', 1, 255 * votes),
      wait: readInteger(wait, 'wait', 0, HOPS_MAX),
      lengths: readBin(lengths, 'lengths', Uint8Array, classCount - 1),
      rest,
    },
  };
}
