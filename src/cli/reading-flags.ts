// The flags of every command that reads recordings.
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ReadOptions } from '../recordings/open.ts';
import { isLabelSource, type LabelSource } from '../recordings/options.ts';
import { TIME_UNITS_MS, type TimeUnit } from '../recordings/times.ts';
import { commaList } from './options.ts';
import { warn } from './output.ts';

const DECIMAL_MARKS = { point: '.', comma: ',' } as const;

export interface ReadingFlags {
  group?: string;
  time?: string;
  timeUnit?: TimeUnit;
  decimal?: keyof typeof DECIMAL_MARKS;
}

export function withReadingFlags(command: Command): Command {
  return command
    .option('--group <column>', 'a column, such as the subject, whose values no window may mix')
    .option('--time <column>', 'the time column, or "none" for evenly spaced rows (default: the best one)')
    .addOption(new Option('--time-unit <unit>', 'the unit of the time column').choices(Object.keys(TIME_UNITS_MS)))
    .addOption(new Option('--decimal <mark>', 'how to read a number like 1,234').choices(Object.keys(DECIMAL_MARKS)));
}

export function toReadOptions({ group, time, timeUnit, decimal }: ReadingFlags): ReadOptions {
  return { group, time: time === 'none' ? false : time, timeUnit, decimal: decimal && DECIMAL_MARKS[decimal], warn };
}

export type LabelFlags = Pick<ReadOptions, 'label' | 'labelFrom' | 'labels' | 'skipClasses'>;

export function withLabelFlags(command: Command): Command {
  return command
    .option('--label <column>', 'the column that holds the classes')
    .addOption(
      new Option('--label-from <name>', 'take each class from a name: file, folder, or folder:2 for the one above')
        .argParser(parseLabelSource)
        .conflicts(['label', 'labels']),
    )
    .option('--labels <file>', 'take the classes from a file of spans: start, end and label')
    .option('--skip-classes <classes>', 'classes whose rows count as unlabelled', commaList(String));
}

export function toLabelOptions({ label, labelFrom, labels, skipClasses }: LabelFlags): LabelFlags {
  return { label, labelFrom, labels, skipClasses };
}

export function hasLabels({ label, labelFrom, labels }: LabelFlags): boolean {
  return (label ?? labelFrom ?? labels) !== undefined;
}

function parseLabelSource(text: string): LabelSource {
  if (isLabelSource(text)) return text;
  throw new InvalidArgumentError('Allowed choices are file, folder, or folder:N for the Nth folder above a file.');
}
