import { type ScaleContinuousNumeric, scaleLinear, scaleLog } from 'd3-scale';
import type { JSX } from 'preact';
import { figure } from './numbers.ts';
import { colourOf, INK, MUTED, PAPER } from './palette.ts';
import { Axes, pathOf, rounded, Svg, type SvgProps, type Tick } from './svg.tsx';

export interface Axis {
  label?: string;
  logarithmic?: boolean;
  /** By default round numbers that span the data and `include`. */
  domain?: [number, number];
  include?: number[];
  /** Of ticks that would overlap, the later are left out. */
  ticks?: number[];
  format?: (value: number) => string;
}

export interface Point {
  x: number;
  /** A null breaks the line. */
  y: number | null;
  /** The ends of an error bar. */
  range?: [number, number];
  tooltip?: string;
  /** By default a dot. */
  marker?: 'dot' | 'hollow' | 'ringed' | 'none';
  onPick?: () => void;
}

export interface Series {
  points: Point[];
  colour?: string;
  strokeWidth?: number;
  dashed?: boolean;
  stepped?: boolean;
}

interface LineChartProps extends SvgProps {
  x: Axis;
  y: Axis;
  series: Series[];
  /** A level to compare with, and a shaded band that reaches `tolerance` below it. */
  reference?: { y: number; label: string; tolerance: number };
}

type Scale = ScaleContinuousNumeric<number, number>;

/** Keeps the first and last points clear of the plot's edges. */
const INSET = 14;
const [LETTER_WIDTH, LINE_HEIGHT] = [8, 20];

export function LineChart({ x, y, series, reference, ...svg }: LineChartProps): JSX.Element {
  const box = {
    left: y.label ? 68 : 44,
    right: svg.width - 10,
    top: reference ? 30 : 12,
    bottom: svg.height - (x.label ? 48 : 26),
  };
  const points = series.flatMap((each) => each.points);
  const band = reference ? [reference.y, reference.y - reference.tolerance] : [];
  const xs = points.map((point) => point.x);
  const ys = points.flatMap((point) => [point.y ?? [], point.range ?? []].flat());
  const toX = scaleOf(x, xs).range([box.left + INSET, box.right - INSET]);
  const toY = scaleOf(y, [...ys, ...band]).range([box.bottom, box.top]);
  const [level, floor] = band.map(toY);
  const xTicks = ticksOf(x, toX, (text) => (text.length + 1) * LETTER_WIDTH);
  return (
    <Svg {...svg}>
      <Axes box={box} xTicks={xTicks} yTicks={ticksOf(y, toY, () => LINE_HEIGHT)} xLabel={x.label} yLabel={y.label} />
      {reference && (
        <g>
          <path d={`M${box.left} ${level}H${box.right}V${floor}H${box.left}z`} opacity=".14" />
          <path d={`M${box.left} ${level}H${box.right}`} stroke-dasharray="4 4" style={{ stroke: MUTED }} />
          <text x={box.left + 4} y={level - 7}>
            {reference.label}
          </text>
        </g>
      )}
      {series.map((each, index) => drawSeries({ colour: colourOf(index), ...each }, toX, toY))}
    </Svg>
  );
}

function drawSeries({ points, colour, strokeWidth = 2, dashed, stepped }: Series, toX: Scale, toY: Scale): JSX.Element {
  const sorted = points.toSorted((a, b) => a.x - b.x);
  const path = pathOf(
    sorted.map(({ x, y }) => (y === null ? null : [toX(x), toY(y)])),
    stepped,
  );
  const markers = sorted.map(({ x, y, range, tooltip, marker, onPick }) => {
    if (y === null || marker === 'none') return null;
    const centre = { cx: rounded(toX(x)), cy: rounded(toY(y)) };
    const style = marker === 'hollow' ? { fill: PAPER, strokeWidth: 2 } : { fill: colour, stroke: PAPER };
    return (
      <g key={x} onPointerDown={onPick} cursor={onPick && 'pointer'}>
        {tooltip && <title>{tooltip}</title>}
        {range && <path d={pathOf(range.map((end) => [toX(x), toY(end)]))} stroke-width="5" opacity=".3" />}
        {marker === 'ringed' && <circle {...centre} r="8" fill="none" stroke-width="1.5" style={{ stroke: INK }} />}
        <circle {...centre} r={onPick ? 5 : 4} style={style} />
      </g>
    );
  });
  return (
    <g stroke-linecap="round" stroke-linejoin="round" style={{ stroke: colour }}>
      <path d={path} fill="none" stroke-width={strokeWidth} stroke-dasharray={dashed ? '3 5' : undefined} />
      {markers}
    </g>
  );
}

function scaleOf({ logarithmic, domain, include = [] }: Axis, values: number[]): Scale {
  const extent = domain ?? [Math.min(...values, ...include), Math.max(...values, ...include)];
  if (logarithmic) return scaleLog().domain(extent);
  return domain ? scaleLinear().domain(extent) : scaleLinear().domain(extent).nice(5);
}

/** `room` gives the length that a tick's text takes along the axis. */
function ticksOf(axis: Axis, scale: Scale, room: (text: string) => number): Tick[] {
  const { ticks = scale.ticks(5), format = figure } = axis;
  const kept: Tick[] = [];
  for (const value of ticks) {
    const [at, text] = [rounded(scale(value)), format(value)];
    if (kept.every((other) => 2 * Math.abs(other.at - at) >= room(other.text) + room(text))) kept.push({ at, text });
  }
  return kept;
}
