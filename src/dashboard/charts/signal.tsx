import { type ScaleLinear, scaleLinear } from 'd3-scale';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Axes, type Box, pathOf, Svg } from '../../charts/svg.tsx';
import type { SignalReport } from '../../protocol/api.ts';
import { Responsive } from './responsive.tsx';

export interface Span {
  fromMs: number;
  toMs: number;
}

interface SignalChartProps {
  signal: SignalReport;
  shown: Span;
  selection: Span | undefined;
  colourOf(label: string): string;
  onSelect(selection: Span | undefined): void;
}

const LANE_HEIGHT = 46;
const MARGIN = { left: 52, right: 10, top: 26, bottom: 26 };
/** A shorter drag is a click, which drops the selection. */
const DRAG_MIN_PX = 4;
const GAP_MIN_MS = 250;
const LETTER_PX = 7;

export function SignalChart({ signal, shown, selection, colourOf, onSelect }: SignalChartProps): JSX.Element {
  const anchor = useRef<number | undefined>(undefined);
  const pieces = signal.pieces.filter(({ fromMs, toMs }) => toMs >= shown.fromMs && fromMs <= shown.toMs);
  const laneHeight = Math.max(LANE_HEIGHT, 180 / signal.channels.length);
  const height = MARGIN.top + MARGIN.bottom + laneHeight * signal.channels.length;
  return (
    <Responsive height={height}>
      {({ width }) => {
        const box = { ...MARGIN, right: width - MARGIN.right, bottom: height - MARGIN.bottom };
        const x = scaleLinear([shown.fromMs, shown.toMs], [box.left, box.right]).clamp(true);
        const band = (fromMs: number, toMs: number): { x: number; width: number } => ({
          x: x(fromMs),
          width: x(toMs) - x(fromMs),
        });
        const whole = { y: box.top, height: box.bottom - box.top };
        const seconds = scaleLinear([(shown.fromMs - shown.toMs) / 1000, 0], x.range());

        function drag(event: PointerEvent): void {
          const surface = event.currentTarget as SVGRectElement;
          const at = event.clientX - (surface.ownerSVGElement as Element).getBoundingClientRect().left;
          if (event.type === 'pointerdown') {
            anchor.current = at;
            surface.setPointerCapture(event.pointerId);
          }
          if (anchor.current === undefined) return;
          const [from, to] = [anchor.current, at].sort((a, b) => a - b);
          const isOver = event.type === 'pointerup' || event.type === 'pointercancel';
          onSelect(isOver && to - from < DRAG_MIN_PX ? undefined : { fromMs: x.invert(from), toMs: x.invert(to) });
          if (isOver) anchor.current = undefined;
        }

        return (
          <Svg title="The device's latest samples, one lane for each channel" width={width} height={height}>
            <Axes
              box={box}
              xTicks={seconds
                .ticks(box.right / 110)
                .map((at) => ({ at: seconds(at), text: `${at} s`.replace('-', '−') }))}
            />
            {signal.labels.map(({ label, fromMs, toMs }) => {
              const place = band(fromMs ?? shown.fromMs, toMs ?? shown.toMs);
              return (
                place.width > 0 && (
                  <g key={fromMs} class="labelled" style={{ fill: colourOf(label) }}>
                    <rect {...place} {...whole} />
                    <rect {...place} y={box.top - 4} height="3" />
                    <text x={place.x + 2} y={box.top - 10}>
                      {clip(label, place.width / LETTER_PX)}
                    </text>
                  </g>
                )
              );
            })}
            {signal.channels.map((name, channel) => (
              <Lane
                key={name}
                name={name}
                x={x}
                points={pointsOf(pieces, channel, shown)}
                box={{ ...box, top: box.top + channel * laneHeight, bottom: box.top + (channel + 1) * laneHeight }}
              />
            ))}
            {selection && <rect class="selection" {...band(selection.fromMs, selection.toMs)} {...whole} />}
            <rect
              class="surface"
              {...band(shown.fromMs, shown.toMs)}
              {...whole}
              onPointerDown={drag}
              onPointerMove={drag}
              onPointerUp={drag}
              onPointerCancel={drag}
            />
          </Svg>
        );
      }}
    </Responsive>
  );
}

type Reading = [timeMs: number, value: number] | null;

function Lane({
  name,
  box,
  x,
  points,
}: {
  name: string;
  box: Box;
  x: ScaleLinear<number, number>;
  points: Reading[];
}): JSX.Element {
  const values = points.flatMap((point) => point?.[1] ?? []);
  const extent = [
    values.reduce((a, b) => Math.min(a, b), Infinity),
    values.reduce((a, b) => Math.max(a, b), -Infinity),
  ];
  const y = scaleLinear(extent, [box.bottom - 5, box.top + 5]);
  return (
    <g class="lane">
      <line x1={box.left} x2={box.right} y1={box.bottom} y2={box.bottom} />
      <text x="0" y={(box.top + box.bottom) / 2 + 4}>
        <title>{name}</title>
        {clip(name, box.left / LETTER_PX)}
      </text>
      <path class="trace" d={pathOf(points.map((point) => point && [x(point[0]), y(point[1])]))} />
    </g>
  );
}

function pointsOf(pieces: SignalReport['pieces'], channel: number, shown: Span): Reading[] {
  return pieces.flatMap(({ fromMs, toMs, values: { [channel]: values } }, index) => {
    // Vectors have no length, and are joined however far apart they are.
    const isAfterGap = toMs > fromMs && Math.abs(fromMs - (pieces[index - 1]?.toMs ?? fromMs)) > GAP_MIN_MS;
    const readings = values.map((value, at): Reading => {
      const timeMs = fromMs + ((toMs - fromMs) * at) / values.length;
      return value === null || timeMs < shown.fromMs || timeMs > shown.toMs ? null : [timeMs, value];
    });
    return isAfterGap ? [null, ...readings] : readings;
  });
}

function clip(text: string, room: number): string {
  const letters = [...text];
  if (letters.length <= room) return text;
  return room < 3 ? '' : `${letters.slice(0, room - 1).join('')}…`;
}
