// Which of a signal task's features each dissimilarity of a mixture compares.
import { type Bank, buildBank, channelsOf, sourceName } from '../signal/bank.ts';
import type { Feature } from '../signal/features.ts';
import { isSlow, type SignalSpec } from '../signal/spec.ts';
import { transformSize } from '../signal/spectrum.ts';
import { bankSpace, type FeatureSpace, matchColumns } from './inputs.ts';

export interface PlacedDissimilarity {
  name: string;
  /** Such as `gamma:0.25`. */
  measure: string;
  features: number[];
}

type View = 'window' | 'spectrum' | 'bands';

/** What a measure compares when no part is named. The others take all of the bank. */
const DEFAULT_PARTS = new Map([
  ['warping', '*.window'],
  ['sobolev', '*.window'],
  ['gamma', '*.spectrum'],
]);

/**
 * Reads dissimilarities such as `warping@ax.window`, `gamma:1@a*.spectrum` or `scaled@gx+gy+gz`. The raw samples and the
 * spectra that they name join the task's features, after those of the bank.
 */
export function mixtureSpace(
  spec: SignalSpec,
  texts: readonly string[],
): { space: FeatureSpace; dissimilarities: PlacedDissimilarity[] } {
  // A dissimilarity compares all of its features at once, and every device can compute those of bank 1.
  const bank = buildBank({ ...spec, format: 1 });
  const bankSize = bank.features.length;
  const dissimilarities = texts.flatMap((text): PlacedDissimilarity[] => {
    const [measure, part = DEFAULT_PARTS.get(measure.split(':')[0])] = text.split(/@(.*)/s);
    const [, sources, view] = /^(.*)\.(window|spectrum|bands)$/s.exec(part ?? '') ?? [];
    if (view) {
      return matchSources(bank, sources, text).map((source) => ({
        name: `${measure}@${sourceName(bank, source)}.${view}`,
        measure,
        features: viewOf(bank, source, view as View),
      }));
    }
    const channels = matchSources(bank, part ?? '*', text, true);
    const reads = (index: number): boolean =>
      channelsOf(bank, bank.features[index]).every((channel) => channels.includes(channel));
    // The bank's features come in many units, so they are compared as standard scores.
    return [
      {
        name: text,
        measure: measure === 'euclidean' ? 'scaled' : measure,
        features: [...Array(bankSize).keys()].filter(reads),
      },
    ];
  });
  return { space: bankSpace(bank), dissimilarities };
}

/** A wildcard stands for channels alone, and among those for the fast ones unless `slowToo`. A magnitude has to be named. */
function matchSources(bank: Bank, list: string, text: string, slowToo = false): number[] {
  const { spec, magnitudes } = bank;
  const names = Array.from({ length: spec.channels.length + magnitudes.length }, (_, source) =>
    sourceName(bank, source),
  );
  const channels = spec.channels.filter((channel) => slowToo || !isSlow(channel, spec)).map(({ name }) => name);
  const sources = list.split('+').flatMap((item) => {
    const matches = matchColumns(item.includes('*') || slowToo ? channels : names, item);
    if (matches.length === 0)
      throw new RangeError(`in "${text}", "${item}" is none of the channels ${channels.join(', ')}`);
    return matches.map((name) => names.indexOf(name));
  });
  return [...new Set(sources)];
}

/** The places of a source's samples, bins or bands among the bank's features, to which the first two are added. */
function viewOf({ spec, features }: Bank, source: number, view: View): number[] {
  const kind = view === 'bands' ? 'band' : view;
  const belongs = (feature: Feature): boolean => feature.kind === kind && feature.source === source;
  if (kind !== 'band' && !features.some(belongs)) {
    const [first, end] = kind === 'window' ? [0, spec.window] : [1, transformSize(spec.window) / 2 + 1];
    for (let a = first; a < end; a++) features.push({ kind, source, a, b: a + 1 });
  }
  return [...features.keys()].filter((index) => belongs(features[index]));
}
