import type { JSX } from 'preact';
import { LineChart, type Point } from '../../charts/line-chart.tsx';
import type { SizesReport } from '../../protocol/api.ts';
import { ACCURACY_AXIS } from './history.tsx';
import { Responsive } from './responsive.tsx';

type Measured = SizesReport['sizes'][number];

interface SizeChartProps {
  sizes: Measured[];
  picked: Measured | undefined;
  onPick(size: Measured): void;
}

const TITLE = 'Mean recall against size, as listed below';

/** A mixture is sized in bytes, and any other model in features. */
export function measureOf({ budget, features, bytes }: Measured): [amount: number, unit: string] {
  return budget.features === undefined ? [bytes, 'byte'] : [features, 'feature'];
}

export function SizeChart({ sizes, picked, onPick }: SizeChartProps): JSX.Element {
  const points = sizes.map(
    (size): Point => ({
      x: measureOf(size)[0],
      y: size.score,
      marker: size === picked ? 'ringed' : 'hollow',
      onPick: () => onPick(size),
    }),
  );
  const ticks = points.map((point) => point.x);
  const x = { logarithmic: true, include: [ticks[0], 2 * ticks[0]], ticks };
  const series = [{ points, colour: 'var(--accent)', strokeWidth: 2.5 }];
  return (
    <Responsive height={220}>
      {(size) => <LineChart {...size} title={TITLE} x={x} y={ACCURACY_AXIS} series={series} />}
    </Responsive>
  );
}
