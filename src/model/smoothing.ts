import type { Prediction } from './model.ts';

export const SMOOTHING_MAX = 32;

/** Steadies one stream of predictions. */
export interface Smoother {
  /** Takes the next window's prediction, and gives the vote of the latest ones. */
  push<T extends Prediction>(prediction: T): T;
  /** Forgets the earlier windows, after a gap. */
  reset(): void;
}

/** A vote among the latest `windows` predictions, from 1 to 32. */
export function createSmoother(windows: number): Smoother {
  if (!(Number.isInteger(windows) && windows >= 1 && windows <= SMOOTHING_MAX)) {
    throw new RangeError(`smoothing must be a whole number of windows from 1 to ${SMOOTHING_MAX}, not ${windows}`);
  }
  const votes: Prediction[] = [];
  return { push: (prediction) => smooth(votes, windows, prediction), reset: () => void votes.splice(0) };
}

/**
 * Adds a prediction to `votes`, which keeps the latest `windows`. The commonest label wins, `unknown` like any other, and
 * the most recent wins a tie. Its confidence is the mean over all votes, in which those for other labels count as 0.
 */
export function smooth<T extends Prediction>(votes: Prediction[], windows: number, prediction: T): T {
  if (windows === 1) return prediction;
  votes.push({ label: prediction.label, confidence: prediction.confidence });
  votes.splice(0, votes.length - windows);
  const winners = votes
    .map(({ label }) => votes.filter((vote) => vote.label === label))
    .reduce((most, votes) => (votes.length >= most.length ? votes : most));
  // In whole 255ths, as on a chip.
  const total = winners.reduce((sum, { confidence }) => sum + Math.round(255 * confidence), 0);
  return { ...prediction, label: winners[0].label, confidence: Math.floor(total / votes.length) / 255 };
}
