// A stretch of signal with its labels, one lane for each channel.
import { type ScaleLinear, scaleLinear } from 'd3-scale';
import type { JSX } from 'preact';
import { type Box, pathOf } from '../../charts/svg.tsx';
import type { SignalReport } from '../../protocol/api.ts';
import type { Span } from '../span.ts';

export type Signal = Pick<SignalReport, 'channels' | 'pieces' | 'labels' | 'events'>;

interface LanesProps {
  signal: Signal;
  shown: Span;
  selection: Span | undefined;
  box: Box;
  colourOf(label: string): string;
}

const LANE_HEIGHT = 46;
const MARGIN = { left: 52, right: 10, top: 26, bottom: 26 };
const GAP_MIN_MS = 250;
const LETTER_PX = 7;
/** So that seconds still show in a day. */
const BAND_MIN_PX = 2;

export function heightOf({ channels }: Signal): number {
  return MARGIN.top + MARGIN.bottom + Math.max(LANE_HEIGHT * channels.length, 180);
}

export function boxOf(width: number, height: number): Box {
  return { ...MARGIN, right: width - MARGIN.right, bottom: height - MARGIN.bottom };
}

export function timeScale(shown: Span, box: Box): ScaleLinear<number, number> {
  return scaleLinear([shown.fromMs, shown.toMs], [box.left, box.right]).clamp(true);
}

export function Lanes({ signal, shown, selection, box, colourOf }: LanesProps): JSX.Element {
  const x = timeScale(shown, box);
  const isShown = (fromMs: number, toMs: number): boolean => toMs >= shown.fromMs && fromMs <= shown.toMs;
  const pieces = signal.pieces.filter(({ fromMs, toMs }) => isShown(fromMs, toMs));
  const laneHeight = (box.bottom - box.top) / signal.channels.length;
  const band = (fromMs: number, toMs: number): { x: number; y: number; width: number; height: number } | undefined =>
    isShown(fromMs, toMs)
      ? { x: x(fromMs), y: box.top, width: Math.max(BAND_MIN_PX, x(toMs) - x(fromMs)), height: box.bottom - box.top }
      : undefined;
  const selected = selection && band(selection.fromMs, selection.toMs);
  return (
    <>
      {signal.labels.map(({ label, fromMs, toMs }) => {
        const place = band(fromMs ?? -Infinity, toMs ?? Infinity);
        return (
          place && (
            <g key={fromMs} class="labelled" style={{ fill: colourOf(label) }}>
              <rect {...place} />
              <rect {...place} y={box.top - 4} height="3" />
              <text x={place.x + 2} y={box.top - 10}>
                {clip(label, place.width / LETTER_PX - 1)}
              </text>
            </g>
          )
        );
      })}
      {signal.events?.map(({ label, fromMs, toMs }) => {
        const place = band(fromMs, toMs);
        return (
          place && (
            <g key={fromMs} class="detected" style={{ fill: colourOf(label) }}>
              <rect {...place} y={box.bottom - 4} height="4" />
              <text x={place.x} y={box.bottom - 8}>
                {label}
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
      {selected && <rect class="selection" {...selected} />}
    </>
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

function pointsOf(pieces: Signal['pieces'], channel: number, shown: Span): Reading[] {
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
