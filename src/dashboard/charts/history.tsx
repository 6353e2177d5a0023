import { scaleTime } from 'd3-scale';
import type { JSX } from 'preact';
import { type Axis, LineChart, type Point } from '../../charts/line-chart.tsx';
import { percent } from '../../charts/numbers.ts';
import type { LearningReport } from '../../protocol/api.ts';
import { Responsive } from './responsive.tsx';

export const ACCURACY_AXIS: Axis = { include: [0.9, 1], format: (share) => percent(share, 0) };

const TITLE = 'Mean recall over time, whose latest values the legend gives';
const SERIES = [
  { key: 'lastLabel', name: 'Repeating the last label', colour: 'var(--muted)', strokeWidth: 1.5, dashed: true },
  { key: 'full', name: 'Full model', colour: 'var(--ink)', strokeWidth: 1.5, dashed: false },
  { key: 'released', name: 'Released model', colour: 'var(--accent)', strokeWidth: 2.5, dashed: false },
] as const;
const SPAN_MIN_MS = 10_000;
const TICK_WIDTH = 130;

export function HistoryChart({ history }: Pick<LearningReport, 'history'>): JSX.Element {
  const latest = history[history.length - 1];
  const times = history.map(({ atMs }) => atMs);
  const domain: [number, number] = [Math.min(...times), Math.max(...times, times[0] + SPAN_MIN_MS)];
  const { format } = new Intl.DateTimeFormat(undefined, timeStyleFor(domain[1] - domain[0]));
  const timeAxis = (width: number): Axis => ({
    domain,
    format,
    ticks: scaleTime()
      .domain(domain)
      .ticks(width / TICK_WIDTH)
      .map(Number),
  });
  const series = SERIES.map(({ key, ...style }) => ({
    ...style,
    points: history.map(({ atMs: x, [key]: y, release }, at): Point => {
      const isNewRelease = key === 'released' && release !== null && release !== history[at - 1]?.release;
      if (isNewRelease) return { x, y, marker: 'hollow', tooltip: `Release ${release}: ${percent(y)}` };
      return { x, y, marker: at === history.length - 1 ? 'dot' : 'none' };
    }),
  }));
  return (
    <>
      <Responsive height={260}>
        {(size) => <LineChart {...size} title={TITLE} x={timeAxis(size.width)} y={ACCURACY_AXIS} series={series} />}
      </Responsive>
      <ul class="legend">
        {SERIES.toReversed().map(({ key, name, colour, dashed }) => (
          <li key={key}>
            <i style={{ borderTop: `2.5px ${dashed ? 'dotted' : 'solid'} ${colour}` }} /> {name}{' '}
            <b>{percent(latest[key])}</b>
          </li>
        ))}
      </ul>
    </>
  );
}

function timeStyleFor(spanMs: number): Intl.DateTimeFormatOptions {
  if (spanMs > 5 * 86_400_000) return { month: 'short', day: 'numeric' };
  const clock = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  if (spanMs > 86_400_000) return { weekday: 'short', ...clock };
  return spanMs > 600_000 ? clock : { ...clock, second: '2-digit' };
}
