// Tells measurements from the times and ids around them, which would let a model learn the order of the rows.
import type { Table } from './formats/table.ts';
import { wordsOf } from './names.ts';
import { type DecimalMark, factorBetween, isNumber, median, parseNumber } from './numbers.ts';
import { parseMoment, unitOfEpoch } from './times.ts';

/**
 * `time` is beyond doubt, `timelike` only behaves like one, and a `date` has no time of day. Of a `rising` column nothing
 * is known but that it rises steadily.
 */
export type Role = 'number' | 'time' | 'timelike' | 'date' | 'rising' | 'id' | 'text' | 'empty';

interface Sample {
  name: string;
  index: number;
  /** The column's first values. */
  cells: readonly string[];
  decimal: DecimalMark | undefined;
  /** Sparse formats hold nothing but features. */
  nameless: Table['nameless'];
}

const TIME_NAME =
  /^(time|time ?stamps?|date ?time|epoch|unix ?time|seconds elapsed|zeit|zeitstempel|tiempo|tijd)( in)?( ([nuµμm]?s|\w*secs?|\w*seconds?|millis|micros|nanos|min|h|utc))?$/;
const TIME_WORD =
  /\b(t|ts|\w*time|time\w*|date|epoch|elapsed|clock|ticks?|millis|micros|nanos|\w*seconds?|(nano|[nuµμm])?secs?|temps|tempo|czas)\b|^[nuµμm]?s$|^(время|时间|時間)/;
const ID_NAME =
  /^(index|idx|row|no|nr|seq|sequence|serial|counter|sample|frame|subject|user|participant|session|trial|unnamed \d+|label|class|target|millisecond press duration)$|\b(uu)?id$|^(row|sample|serial|seq|sequence|record|frame|subject|user) ?(id|no|nr|num|number|index)$/;
/** Fewer values than this rise by chance too often. */
const TREND_VALUES_MIN = 8;
/** A phone's clock jitters: its steps lie within this factor of the usual one, which takes more values to show. */
const JITTER = { factor: 3, valuesMin: 32 };

export function roleOf({ name, index, cells, decimal, nameless }: Sample): Role {
  if (cells.length === 0) return 'empty';
  if (nameless === 'sparse') return index === 0 ? 'id' : 'number';
  const words = wordsOf(name);
  if (cells.filter(isNumber).length < cells.length / 2) {
    if (cells.filter((cell) => parseMoment(cell, true) !== undefined).length <= cells.length / 2) {
      return TIME_NAME.test(words) ? 'time' : 'text';
    }
    if (!cells[0].includes(':')) return 'date';
    return TIME_WORD.test(words) ? 'time' : 'timelike';
  }
  if (TIME_NAME.test(words)) return 'time';
  if (ID_NAME.test(words)) return 'id';

  const values = cells.map((cell) => parseNumber(cell, decimal) ?? Number.NaN);
  const steps = values.slice(1).map((value, at) => value - values[at]);
  const mostly = (test: (step: number) => boolean): boolean => steps.filter(test).length >= 0.9 * steps.length;
  const rises = mostly((step) => step >= 0) && steps.some((step) => step > 0);
  const isEpoch = values.every((value) => unitOfEpoch(value) !== undefined);
  // A bare T may as well be a temperature that is warming up.
  const isTimeWord = TIME_WORD.test(words) && !/^T(?!\s*[([/_ ]\s*[mnuµ]?s\b)(\b|_)|°/.test(name);
  if (isTimeWord && (rises || isEpoch)) return 'timelike';
  if (!rises || values.length < TREND_VALUES_MIN) return 'number';
  if (isEpoch) return 'timelike';
  const step = median(steps);
  if (mostly((other) => other === 1)) return 'id';
  const isEven = mostly((other) => Math.abs(other - step) <= step / 4);
  const isJittery =
    values.length >= JITTER.valuesMin && mostly((other) => other > 0 && factorBetween(other, step) <= JITTER.factor);
  // Further right, a name that says nothing of time is believed.
  return step > 0 && (nameless ? isEven || isJittery : isEven && index === 0) ? 'rising' : 'number';
}
