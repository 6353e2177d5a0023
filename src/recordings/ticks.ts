// Clocks that tick more slowly than rows come, such as whole seconds at 50 Hz. The rate shows in the rows of a tick.
import { sum } from 'd3-array';
import type { TimeColumn } from './clock.ts';
import type { Table } from './formats/table.ts';
import { median } from './numbers.ts';
import type { Pace, Retimer } from './pace.ts';

interface Tick {
  length: number;
  rowCount: number;
}

const ROWS = { enough: 2000, max: 200_000 };
const TICKS_ENOUGH = 30;
/** A longer step is a pause. Times of arrival may come late by a good part of a second without one. */
const PAUSE = { ticks: 1.5, msMin: 500 };
/** Times of arrival tick unevenly, and all of those ticks count towards the rate. */
const UNEVEN_TICKS = 5;

/** Undefined unless a whole tick is seen: the first and the last of a run are only parts of one. */
export async function countTicks(
  table: Table,
  { read }: TimeColumn,
  groupIndex: number,
): Promise<Pick<Pace, 'step' | 'tick'> | undefined> {
  const runs = new Map<string | undefined, { time: number; rowCount: number; ticks: Tick[] }>();
  let [rowCount, tickCount] = [0, 0];
  for await (const entries of table.entries()) {
    for (const { cells } of entries) {
      const time = read(cells) ?? Number.NaN;
      if (Number.isNaN(time)) continue;
      const run = runs.get(cells[groupIndex]) ?? { time, rowCount: 0, ticks: [] };
      runs.set(cells[groupIndex], run);
      if (time !== run.time) {
        run.ticks.push({ length: time - run.time, rowCount: run.rowCount });
        Object.assign(run, { time, rowCount: 0 });
        tickCount++;
      }
      run.rowCount++;
    }
    rowCount += entries.length;
    if (rowCount >= (tickCount >= TICKS_ENOUGH ? ROWS.enough : ROWS.max)) break;
  }
  const all = [...runs.values()].map(({ ticks }) => ticks);
  const lengths = all.flatMap((ticks) => ticks.map(({ length }) => length)).filter((length) => length > 0);
  const tick = median(lengths);
  const isEven = lengths.filter((length) => Math.abs(length - tick) < tick / 100).length > 0.8 * lengths.length;
  const isWhole = (each: Tick | undefined): boolean =>
    each !== undefined && each.length > 0 && each.length <= (isEven ? PAUSE.ticks : UNEVEN_TICKS) * tick;
  const whole = all.flatMap((ticks) => ticks.filter((each, at) => isWhole(each) && isWhole(ticks[at - 1])));
  if (whole.length === 0) return undefined;
  return { tick, step: sum(whole, ({ length }) => length) / sum(whole, ({ rowCount }) => rowCount) };
}

/** Puts rows one step apart, for each group by itself, and keeps the pauses that the clock shows. */
export function createSpreader(stepMs: number, tickMs: number): Retimer {
  const pauseMs = Math.max(PAUSE.ticks * tickMs, PAUSE.msMin);
  const runs = new Map<string | undefined, { writtenMs: number; firstMs: number; rowCount: number }>();
  return (timeMs, group) => {
    const run = runs.get(group) ?? { writtenMs: timeMs, firstMs: timeMs, rowCount: 0 };
    runs.set(group, run);
    const jumpMs = timeMs - run.writtenMs;
    if (Math.abs(jumpMs) > pauseMs) {
      const lastMs = run.firstMs + (run.rowCount - 1) * stepMs;
      // The spread times may have run ahead of the written ones, which must not close the pause.
      Object.assign(run, { firstMs: jumpMs > 0 ? Math.max(timeMs, lastMs + jumpMs - tickMs) : timeMs, rowCount: 0 });
    }
    run.writtenMs = timeMs;
    return run.firstMs + run.rowCount++ * stepMs;
  };
}
