// What all SVG charts are drawn with. Styles are set on the elements, so that a chart can also be a file of its own.
import type { ComponentChildren, JSX } from 'preact';
import { MUTED, RULE } from './palette.ts';

export type Position = [x: number, y: number];

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export interface Tick {
  at: number;
  text: string;
}

export interface SvgProps {
  /** For screen readers. */
  title: string;
  width: number;
  height: number;
}

export function Svg({ title, width, height, children }: SvgProps & { children: ComponentChildren }): JSX.Element {
  const style = { fill: MUTED, fontFamily: 'system-ui, sans-serif' };
  return (
    <svg class="chart" viewBox={`0 0 ${width} ${height}`} role="img" aria-label={title} font-size="12" style={style}>
      {children}
    </svg>
  );
}

interface AxesProps {
  box: Box;
  xTicks?: Tick[];
  yTicks?: Tick[];
  xLabel?: string;
  yLabel?: string;
}

export function Axes({ box, xTicks = [], yTicks = [], xLabel, yLabel }: AxesProps): JSX.Element {
  const { left, right, top, bottom } = box;
  return (
    <g text-anchor="middle">
      {yTicks.map(({ at, text }) => (
        <g key={at}>
          <path d={`M${left} ${at}H${right}`} style={{ stroke: RULE }} />
          <text x={left - 8} y={at + 4} text-anchor="end">
            {text}
          </text>
        </g>
      ))}
      {xTicks.map(({ at, text }) => (
        <g key={at}>
          <path d={`M${at} ${bottom}v5`} style={{ stroke: MUTED }} />
          <text x={Math.min(at, right + 10 - 3.5 * text.length)} y={bottom + 20}>
            {text}
          </text>
        </g>
      ))}
      {xLabel && (
        <text x={(left + right) / 2} y={bottom + (xTicks.length > 0 ? 41 : 19)}>
          {xLabel}
        </text>
      )}
      {yLabel && <text transform={`translate(13 ${(top + bottom) / 2}) rotate(-90)`}>{yLabel}</text>}
    </g>
  );
}

/** A null breaks the line. A stepped line holds each value until the next point. */
export function pathOf(points: (Position | null)[], stepped = false): string {
  const commands = points.map((point, at) => {
    if (!point) return '';
    const [x, y] = point.map(rounded);
    if (!points[at - 1]) return `M${x} ${y}`;
    return stepped ? `H${x}V${y}` : `L${x} ${y}`;
  });
  return commands.join('');
}

/** Two decimals are enough for a coordinate, and keep the report's file small. */
export function rounded(coordinate: number): number {
  return Math.round(100 * coordinate) / 100;
}
