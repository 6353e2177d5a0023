import type { SignalSpec } from '../signal/spec.ts';
import type { DecimalMark } from './numbers.ts';
import type { TimeUnit } from './times.ts';

export type Warn = (message: string) => void;

export type LabelSource = 'file' | 'folder' | `folder:${number}`;

export function isLabelSource(value: unknown): value is LabelSource {
  return typeof value === 'string' && /^(file|folder(:[1-9]\d?)?)$/.test(value);
}

/** Messages speak of these options by their flags: `timeUnit` is --time-unit. */
export interface ReadOptions {
  /** The column that holds the labels. */
  label?: string;
  /** Labels each recording by its own name, by its folder's, or by that of the folder so many above its file. */
  labelFrom?: LabelSource;
  /** A file of labelled spans. `label` then names its column of labels. */
  labels?: string;
  /** Classes whose rows count as unlabelled. */
  skipClasses?: readonly string[];
  /** The column whose values no window may mix, such as a subject. */
  group?: string;
  /** Exactly the columns to read, in this order. Without it, or channels in `signal`, every numeric column is read. */
  columns?: readonly string[];
  /** Columns, or whole sensors, to leave out. */
  ignore?: readonly string[];
  /** Columns to read although they look like a time or an id. */
  keep?: readonly string[];
  /** The time column, or false to take rows as evenly spaced. */
  time?: string | false;
  timeUnit?: TimeUnit;
  decimal?: DecimalMark;
  /** Makes the rows raw samples, to be cut into windows. Its channels, if it has any, are the columns to read. */
  signal?: Omit<SignalSpec, 'channels'> & Partial<Pick<SignalSpec, 'channels'>>;
  /** Hears, once each, of whatever is left out or assumed. */
  warn: Warn;
}

/** The columns that the caller insists on, if any. */
export function wantedColumns({ columns, signal }: ReadOptions): readonly string[] | undefined {
  return signal?.channels?.map(({ name }) => name) ?? columns;
}
