// Which of a task's features mean the same under another configuration.
import type { Example } from '../learn/learner.ts';
import type { FeatureSpace } from '../model/inputs.ts';
import { type Bank, channelsOf, sourceName, sourcesOf } from '../signal/bank.ts';
import type { Feature } from '../signal/features.ts';
import { KINDS } from '../signal/kinds.ts';

export type Convert = (values: Float32Array) => Float32Array;

/** For each feature of `after`, its place in `before`, or −1 for a new one. */
export function matchFeatures(before: FeatureSpace, after: FeatureSpace): number[] {
  const areVectors = !before.bank && !after.bank;
  const isPositional = isUnnamed(before.names) || isUnnamed(after.names);
  if (areVectors && isPositional && before.names.length === after.names.length) return [...after.names.keys()];
  const places = new Map(meaningsOf(before, after).map((meaning, at) => [meaning, at]));
  return meaningsOf(after, before).map((meaning) => places.get(meaning) ?? -1);
}

/** New features are missing values. */
export function converterOf(places: readonly number[]): Convert {
  return (values) => Float32Array.from(places, (at) => (at < 0 ? Number.NaN : values[at]));
}

export function convertExamples(examples: readonly Example[], convert: Convert): Example[] {
  return examples.map((example) => ({ ...example, values: convert(example.values) }));
}

/** A task that gives only the size of its vectors takes features by their position. */
export function isUnnamed(names: readonly string[]): boolean {
  return names.every((name, at) => name === `f${at + 1}`);
}

function meaningsOf({ names, bank }: FeatureSpace, other: FeatureSpace): string[] {
  if (!bank) return names.map((name) => JSON.stringify(name));
  // To write a unit down, or to leave it out, changes no value.
  const withUnit = new Set(other.bank?.spec.channels.filter(({ unit }) => unit).map(({ name }) => name));
  return bank.features.map((feature) => meaningOf(bank, feature, withUnit));
}

/** All that a feature's value depends on. The order of the channels is no part of it, nor is the hop. */
function meaningOf(bank: Bank, feature: Feature, withUnit: Set<string>): string {
  const { rate, window, channels } = bank.spec;
  const { kind, a, b } = feature;
  const sources = sourcesOf(feature).map((source) => sourceName(bank, source));
  const units = channelsOf(bank, feature).map((index) => {
    const { name, unit } = channels[index];
    return `${name} ${(withUnit.has(name) && unit) || ''}`;
  });
  // A correlation is the same either way round.
  if (kind === 'correlation') sources.sort();
  return JSON.stringify([rate, window, kind, KINDS[kind].takes === 'source' ? [] : [a, b], sources, units.sort()]);
}
