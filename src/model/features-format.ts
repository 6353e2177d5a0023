// The codes by which a model names its features.
import { sourcesOf } from '../signal/bank.ts';
import type { Feature } from '../signal/features.ts';
import { type Argument, FEATURE_KINDS, type FeatureKind, type Format, KINDS } from '../signal/kinds.ts';
import { transformSize } from '../signal/spectrum.ts';
import { check, ModelError, readBin, toBin } from './fields.ts';
import { FEATURES_MAX } from './projection.ts';
import { encodeVarints, readVarints } from './varints.ts';

interface Bounds {
  window: number;
  sourceCount: number;
}

/** How many of `a` and `b` a code of format 2 holds. */
const ARGUMENT_COUNTS: Record<Argument, number> = { none: 0, lag: 1, source: 1, bins: 2, samples: 2 };
const SOURCES_MAX = 256;

export function encodeFeatures(features: readonly Feature[], format: Format): Uint8Array {
  const numbers = joinRuns(features).flatMap(({ kind, source, a, b }) => {
    const code = FEATURE_KINDS.indexOf(kind);
    if (format === 1) return [code + SOURCES_MAX * source, a, b];
    return [code, source, ...[a, b].slice(0, ARGUMENT_COUNTS[KINDS[kind].takes])];
  });
  return format === 1 ? toBin(Uint16Array.from(numbers)) : encodeVarints(numbers);
}

export function decodeFeatures(value: unknown, format: Format, bounds: Bounds): Feature[] {
  const codes = format === 1 ? readFixedCodes(value) : readPackedCodes(value);
  for (const code of codes) checkCode(code, bounds);
  const count = codes.reduce((sum, code) => sum + (isRun(code) ? code.b - code.a : 1), 0);
  check(count > 0 && count <= FEATURES_MAX, 'number of features');
  return codes.flatMap((code) =>
    isRun(code)
      ? Array.from({ length: code.b - code.a }, (_, at) => ({ ...code, a: code.a + at, b: code.a + at + 1 }))
      : [code],
  );
}

export function newerBank(what: string): ModelError {
  return new ModelError('version', `the model uses ${what}, which needs a newer Whittle`);
}

function readFixedCodes(value: unknown): Feature[] {
  const numbers = readBin(value, 'feature codes', Uint16Array);
  check(numbers.length % 3 === 0, 'feature codes');
  return Array.from({ length: numbers.length / 3 }, (_, at) => {
    const [code, a, b] = numbers.subarray(3 * at);
    return { kind: kindOf(code % SOURCES_MAX, 1), source: Math.floor(code / SOURCES_MAX), a, b };
  });
}

function readPackedCodes(value: unknown): Feature[] {
  const numbers = readVarints(value, 'feature codes');
  const codes: Feature[] = [];
  for (let at = 0; at < numbers.length; ) {
    const kind = kindOf(numbers[at], 2);
    const end = at + 2 + ARGUMENT_COUNTS[KINDS[kind].takes];
    check(end <= numbers.length, 'feature codes');
    const [source, a = 0, b = 0] = numbers.slice(at + 1, end);
    codes.push({ kind, source, a, b });
    at = end;
  }
  return codes;
}

function kindOf(code: number, format: Format): FeatureKind {
  const kind = FEATURE_KINDS[code];
  if (!kind || KINDS[kind].bank > format) throw newerBank(`feature kind ${code}`);
  return kind;
}

function checkCode(code: Feature, { window, sourceCount }: Bounds): void {
  const { kind, a, b } = code;
  const { takes } = KINDS[kind];
  check(Math.max(...sourcesOf(code)) < Math.min(sourceCount, SOURCES_MAX), 'feature source');
  if (takes === 'lag') check(a < window, 'lag');
  if (takes === 'samples') check(a < b && b <= window, 'samples');
  if (takes === 'bins') check(a < b && b <= transformSize(window) / 2 + 1, 'band');
}

function isRun({ kind }: Feature): boolean {
  return KINDS[kind].isRun === true;
}

function joinRuns(features: readonly Feature[]): Feature[] {
  const runs: Feature[] = [];
  for (const feature of features) {
    const last = runs.at(-1);
    const continues =
      isRun(feature) && last?.kind === feature.kind && last.source === feature.source && last.b === feature.a;
    if (continues) last.b = feature.b;
    else runs.push({ ...feature });
  }
  return runs;
}
