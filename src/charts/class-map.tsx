import { scaleLinear } from 'd3-scale';
import type { JSX } from 'preact';
import { percent } from './numbers.ts';
import { INK, PAPER, RULE } from './palette.ts';
import { Axes, type Box, type Position, rounded, Svg } from './svg.tsx';

interface ClassMapProps {
  width: number;
  height: number;
  /** Each direction's share of the metric. With only one direction, each class gets a lane. */
  shares: number[];
  /** Classes without prototypes are numbered near their medians. */
  classes: { label: string; examples: Position[]; prototypes?: Position[] }[];
  /** The latest windows, oldest first. */
  recent?: { device: string; predicted: string; at: Position }[];
  colourOf(label: string, index: number): string;
}

const INSET = 18;
const BADGE_RADIUS = 10;
/** This share of the examples at each end of an axis is drawn at its edge, so that no outlier squashes the rest. */
const OUTLIER_SHARE = 0.002;
const GOLDEN_ANGLE = 2.399_963;
/** With more classes, their numbers would hide the points. */
const BADGES_MAX = 40;

/** A scatter plot of the classes along the metric's two leading directions. */
export function ClassMap({ width, height, shares, classes, recent = [], colourOf }: ClassMapProps): JSX.Element {
  const box = { left: 24, right: width - 1, top: 1, bottom: height - 24 };
  const isFlat = shares[1] === 0;
  const inLane = (points: Position[], lane: number): Position[] =>
    isFlat ? points.map(([x], at) => [x, Math.sin(at * GOLDEN_ANGLE) / 4 - lane]) : points;
  const examples = classes.map((each, index) => inLane(each.examples, index));
  const prototypes = classes.map((each, index) => inLane(each.prototypes ?? [], index));
  const [toX, toY] = [
    [box.left + INSET, box.right - INSET],
    [box.bottom - INSET, INSET],
  ].map((range, axis) => {
    const ends = [OUTLIER_SHARE, 1 - OUTLIER_SHARE].flatMap((share) => quantile(examples.flat(), axis, share) ?? []);
    const shown = [...ends, ...prototypes.flat().map((point) => point[axis])];
    return scaleLinear([Math.min(...shown), Math.max(...shown)], range).clamp(true);
  });
  const place = ([x, y]: Position): Position => [rounded(toX(x)), rounded(toY(y))];
  const isNumbered = classes.length <= BADGES_MAX && prototypes.flat().length === 0;
  const medians = (isNumbered ? examples : []).map((points) =>
    place([quantile(points, 0, 0.5) ?? 0, quantile(points, 1, 0.5) ?? 0]),
  );
  const colours = classes.map(({ label }, index) => colourOf(label, index));
  const yLabel = isFlat ? 'One lane for each class' : `Second direction, ${percent(shares[1])} of the metric`;
  return (
    <Svg title="The classes in the two leading directions of the metric" width={width} height={height}>
      <path d={`M${box.left} 1H${box.right}V${box.bottom}H${box.left}z`} fill="none" style={{ stroke: RULE }} />
      <Axes box={box} xLabel={`First direction, ${percent(shares[0])} of the metric`} yLabel={yLabel} />
      {examples.map((points, index) => (
        <g key={index} data-class={index} fill-opacity=".5" style={{ fill: colours[index] }}>
          {points.map(place).map(([x, y], at) => (
            <circle key={at} cx={x} cy={y} r="2.5" />
          ))}
        </g>
      ))}
      {recent.map(({ device, predicted, at }, index) => {
        const lane = classes.findIndex(({ label }) => label === predicted);
        const [x, y] = place(inLane([at], lane)[0]);
        const style = { stroke: colourOf(predicted, lane), opacity: 0.25 + (0.75 * (index + 1)) / recent.length };
        return (
          <circle key={index} cx={x} cy={y} r="4.5" fill="none" stroke-width="1.5" style={style}>
            <title>{`${device}: ${predicted}`}</title>
          </circle>
        );
      })}
      {prototypes.map((points, index) => (
        <g key={index} stroke-width="1.5" style={{ fill: colours[index], stroke: INK }}>
          <title>{classes[index].label}</title>
          {points.map(place).map(([x, y], at) => (
            <path key={at} d={`M${x} ${y - 9}l9 9-9 9-9-9z`} />
          ))}
        </g>
      ))}
      {separate(medians, box).map(([x, y], index) => (
        <g key={index} data-class={index} transform={`translate(${x} ${y})`} font-size="11" font-weight="600">
          <title>{classes[index].label}</title>
          <circle r={BADGE_RADIUS} stroke-width="2" style={{ fill: PAPER, stroke: colours[index] }} />
          <text dy=".35em" text-anchor="middle" style={{ fill: INK }}>
            {index + 1}
          </text>
        </g>
      ))}
    </Svg>
  );
}

/** Moves each badge out along a spiral, until it is inside the box and covers no earlier one. */
function separate(wanted: Position[], { left, right, top, bottom }: Box): Position[] {
  const settled: Position[] = [];
  const isFree = ([x, y]: Position): boolean =>
    Math.min(x - left, right - x, y - top, bottom - y) > BADGE_RADIUS &&
    settled.every((other) => Math.hypot(x - other[0], y - other[1]) > 2 * BADGE_RADIUS + 2);
  for (const [x, y] of wanted) {
    let place: Position = [x, y];
    for (let turn = 1; !isFree(place); turn++) {
      const [reach, angle] = [4 * Math.sqrt(turn), turn * GOLDEN_ANGLE];
      place = [x + reach * Math.cos(angle), y + reach * Math.sin(angle)];
    }
    settled.push(place);
  }
  return settled;
}

function quantile(points: Position[], axis: number, share: number): number | undefined {
  const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
  return sorted[Math.round(share * (sorted.length - 1))];
}
