// Times on a device's clock as text, from days down to fractions of a second.
import { scaleTime, scaleUtc } from 'd3-scale';
import type { Box, Tick } from '../../charts/svg.tsx';
import { isDate } from '../format.ts';
import type { Span } from '../span.ts';

const TICK_PX = 90;

export function timeTicks({ fromMs, toMs }: Span, { left, right }: Box): Tick[] {
  const scale = (isDate(fromMs) ? scaleTime : scaleUtc)([fromMs, toMs], [left, right]);
  const room = Math.max(2, Math.floor((right - left) / TICK_PX));
  let times = scale.ticks(room).map(Number);
  // Steps of time are far apart, so d3 can give twice the ticks that it was asked for.
  for (let count = room - 1; times.length > room + 1 && count > 0; count--) times = scale.ticks(count).map(Number);
  const stepMs = times.length > 1 ? times[1] - times[0] : toMs - fromMs;
  return times.map((ms) => ({
    at: scale(ms),
    text: isMidnight(ms) && stepMs >= 60_000 ? dayOf(ms) : timeOf(ms, stepMs),
  }));
}

/** The time of day, or the time since the clock began, with the digits that tell steps of `stepMs` apart. */
export function timeOf(ms: number, stepMs: number): string {
  const date = new Date(Math.round(Math.abs(ms)));
  const [hours, minutes] = isDate(ms)
    ? [date.getHours(), date.getMinutes()]
    : [Math.floor(Number(date) / 3_600_000), date.getUTCMinutes()];
  const padded = (value: number, digits = 2): string => `${value}`.padStart(digits, '0');
  const seconds = stepMs >= 60_000 && isDate(ms) ? '' : `:${padded(date.getUTCSeconds())}`;
  const fraction = stepMs < 1000 ? `.${padded(date.getUTCMilliseconds(), 3).slice(0, stepMs < 100 ? 2 : 1)}` : '';
  return `${ms < 0 ? '−' : ''}${hours}:${padded(minutes)}${seconds}${fraction}`;
}

function isMidnight(ms: number): boolean {
  return isDate(ms) && new Date(ms).setHours(0, 0, 0, 0) === ms;
}

function dayOf(ms: number): string {
  return new Date(ms).toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
}
