import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { LineChart, type Series } from '../../../src/charts/line-chart.tsx';
import { colourOf, INK, PAPER } from '../../../src/charts/palette.ts';
import type { Comparison } from './compare.ts';
import { bestOf, type Published, SPARSITIES } from './published.ts';

export interface Panel extends Comparison {
  published: Published;
}

const CHART = { width: 340, height: 320 };
const TITLE_HEIGHT = 28;
const LEGEND_HEIGHT = 140;

/** The paper's Figure 1: accuracy against sparsity, with a panel for each data set. */
export function drawFigure(panels: Panel[]): string {
  const [width, height] = [panels.length * CHART.width, TITLE_HEIGHT + CHART.height + LEGEND_HEIGHT];
  // The axis is logarithmic in the share of features kept, which spreads out the sparsest models.
  const shares = SPARSITIES.map((sparsity) => 1 - sparsity);
  const seriesOf = (name: string, accuracies: number[]): Series & { name: string } => ({
    name,
    points: accuracies.map((y, at) => ({ x: shares[at], y })),
  });
  const charts = panels.map(({ title, means, published }, index) => {
    const series = [
      ...[...means].map(([method, accuracies]) => seriesOf(method, accuracies)),
      { ...seriesOf('Best published figure', bestOf(published)), dashed: true },
    ];
    const chart = h(LineChart, {
      ...CHART,
      title: `Accuracy against sparsity: ${title}`,
      x: {
        label: 'Sparsity',
        logarithmic: true,
        domain: [Math.max(...shares), Math.min(...shares)],
        ticks: shares,
        format: (share) => (1 - share).toFixed(2),
      },
      y: { label: 'Accuracy', format: (accuracy) => accuracy.toFixed(2) },
      series,
    });
    const legend = series.map(({ name, dashed }, at) =>
      h(
        'g',
        { transform: `translate(68 ${TITLE_HEIGHT + CHART.height + 6 + 20 * at})`, 'font-size': 12 },
        h('path', { d: 'M0 0h24', stroke: colourOf(at), 'stroke-width': 2, 'stroke-dasharray': dashed && '5 3' }),
        h('text', { x: 32, dy: '.35em' }, name),
      ),
    );
    return h(
      'g',
      { transform: `translate(${index * CHART.width})`, style: { fill: INK } },
      h('text', { x: CHART.width / 2, y: 22, 'text-anchor': 'middle' }, title),
      h('svg', { y: TITLE_HEIGHT, ...CHART }, h('title', null, title), chart),
      legend,
    );
  });
  const root = {
    xmlns: 'http://www.w3.org/2000/svg',
    viewBox: `0 0 ${width} ${height}`,
    role: 'img',
    'aria-label': 'Accuracy against sparsity',
    'font-family': 'system-ui, sans-serif',
    'font-size': 14,
  };
  return `${renderToString(h('svg', root, h('rect', { width, height, style: { fill: PAPER } }), charts))}\n`;
}
