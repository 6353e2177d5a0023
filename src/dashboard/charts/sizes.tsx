import type { JSX } from 'preact';
import { LineChart, type Point } from '../../charts/line-chart.tsx';
import type { SizesReport } from '../../protocol/api.ts';
import { ACCURACY_AXIS } from './history.tsx';
import { Responsive } from './responsive.tsx';

interface SizeChartProps {
  sizes: SizesReport['sizes'];
  picked: number | undefined;
  onPick(features: number): void;
}

const TITLE = 'Accuracy against the number of features, as listed below';

export function SizeChart({ sizes, picked, onPick }: SizeChartProps): JSX.Element {
  const points = sizes.map(
    ({ features: x, score: y }): Point => ({
      x,
      y,
      marker: x === picked ? 'ringed' : 'hollow',
      onPick: () => onPick(x),
    }),
  );
  const x = { logarithmic: true, include: [1, 2], ticks: points.map((point) => point.x) };
  const series = [{ points, colour: 'var(--accent)', strokeWidth: 2.5 }];
  return (
    <Responsive height={220}>
      {(size) => <LineChart {...size} title={TITLE} x={x} y={ACCURACY_AXIS} series={series} />}
    </Responsive>
  );
}
