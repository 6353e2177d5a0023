import type { JSX } from 'preact';
import { Bars } from '../../charts/bars.tsx';
import { ClassMap } from '../../charts/class-map.tsx';
import { type Axis, LineChart, type Point } from '../../charts/line-chart.tsx';
import { ConfusionMatrix, Matrix } from '../../charts/matrix.tsx';
import { counted, figure, percent } from '../../charts/numbers.ts';
import { colourOf } from '../../charts/palette.ts';
import type { MixtureSummary } from '../../model/mixture.ts';
import { type CostSweep, type Evaluation, isMeasured, type Measured, TOLERANCE } from '../evaluation.ts';
import type { ClassProjection, ModelSummary } from '../model-summary.ts';
import { classTable, costTable, isSame, sizesOf, sizeTable } from '../tables.ts';
import { describeOff, describeSize, describeSweep, foldRange, mistakesOf } from '../wording.ts';
import { className, quoted, section, table } from './parts.tsx';

const BARS_SHOWN = 16;
const MISTAKES_SHOWN = 3;
const ACCURACY: Axis = { label: 'Accuracy', format: (share) => percent(share).replace('.0', '') };
const CURVE = { width: 460, height: 300, y: ACCURACY };
const colourByIndex = (_label: string, index: number): string => colourOf(index);

export function sizeSection(evaluation: Evaluation): JSX.Element {
  const { full, smallest } = evaluation;
  const results = [...sizesOf(evaluation).filter(isMeasured), full];
  const reference = { y: full.accuracy, label: 'Full model', tolerance: TOLERANCE };
  function curve(key: 'features' | 'bytes', label: string): JSX.Element {
    const x = { label, logarithmic: true, ticks: results.map((result) => result[key]) };
    const points = results.map((result) =>
      pointOf(result[key], result, describeSize(result), isSame(result, smallest)),
    );
    return <LineChart {...CURVE} title={`Accuracy against ${key}`} x={x} reference={reference} series={[{ points }]} />;
  }
  return section(
    'How small can it be?',
    describeSweep(evaluation) || 'Your budget beside the full model.',
    <div class="card">
      <div class="pair">{[curve('features', 'Features'), curve('bytes', 'Bytes')]}</div>
      <p class="note">
        Bars run from the worst fold to the best. The grey band is 1 point deep, and a ring marks the smallest model
        that reaches it.
      </p>
      {table(sizeTable(evaluation))}
    </div>,
  );
}

export function costSection(costs: CostSweep): JSX.Element {
  const { prices, unlimited, without, levels } = costs;
  const results = [unlimited, ...levels, ...without.map(({ result }) => result)].filter(isMeasured);
  const costOf = ({ spending }: Measured): number => spending?.cost ?? 0;
  const points = results
    .sort((a, b) => costOf(a) - costOf(b) || b.accuracy - a.accuracy)
    .filter(({ accuracy }, at, sorted) => sorted.slice(0, at).every((cheaper) => cheaper.accuracy < accuracy))
    .map((result) => pointOf(costOf(result), result, `off: ${describeOff(result)}`));
  const series = [{ points, stepped: true }];
  const chart = <LineChart {...CURVE} title="The best accuracy at each cost" x={{ label: 'Cost' }} series={series} />;
  const priceList = Object.entries(prices).map(([name, price]) => ({ name, figures: [figure(price)] }));
  return section(
    'What can be switched off?',
    'The best accuracy at each cost, for the size that you chose.',
    <div class="card">
      <div class="pair">
        {[points.length > 1 && chart, table({ headings: ['Paid for', 'Price'], rows: priceList })]}
      </div>
      {table(costTable(costs))}
    </div>,
  );
}

export function confusionSection(evaluation: Evaluation): JSX.Element {
  const { labels, confusion } = evaluation;
  const mistakes = mistakesOf(evaluation, MISTAKES_SHOWN).map(({ truth, predicted, count }, at) => [
    at > 0 && '; ',
    quoted(truth),
    ' for ',
    quoted(predicted),
    ` (${figure(count)})`,
  ]);
  return section(
    'Where does it go wrong?',
    mistakes.length > 0 ? <>Most often it takes {mistakes}.</> : 'Nowhere: every prediction was right.',
    <div class={labels.length <= 8 ? 'card pair' : 'card'}>
      <div>
        <ConfusionMatrix labels={labels} counts={confusion} colourOf={colourByIndex} />
        <p class="note">Rows are the true classes, and columns the predicted ones.</p>
      </div>
      {table(classTable(evaluation), className)}
    </div>,
  );
}

export function modelSection({ model: { features, bytes, map, mixture } }: Evaluation): JSX.Element {
  return section(
    'What did it learn?',
    `Trained on all examples, the model has ${counted(features.length, 'feature')} in ${counted(bytes, 'byte')}.`,
    <div class="card pair">{[map && metricViews(features, map), mixture && mixtureViews(mixture)]}</div>,
  );
}

function metricViews(features: ModelSummary['features'], map: ClassProjection): JSX.Element {
  const [shown, rest] = [features.slice(0, BARS_SHOWN), features.slice(BARS_SHOWN)];
  const longest = features[0].relevance;
  const classes = map.classes.map(({ label, points }) => ({ label, examples: points }));
  const legend = classes.map(({ label }, index) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the focus singles out a class, as the pointer does.
    <li key={label} tabIndex={0} data-key={index}>
      {className(label, index)}
    </li>
  ));
  return (
    <>
      <div>
        <h3>Features by relevance</h3>
        {relevanceBars(shown, longest)}
        {rest.length > 0 && (
          <details>
            <summary>{figure(rest.length)} more</summary>
            {relevanceBars(rest, longest)}
          </details>
        )}
      </div>
      <div class="map">
        <h3>Classes in Ω’s two leading directions</h3>
        <ClassMap width={460} height={400} shares={map.shares} classes={classes} colourOf={colourByIndex} />
        <ul class="legend">{legend}</ul>
        <p class="note">
          Classes that overlap here may lie apart in other directions. Point at a name to see it alone.
        </p>
      </div>
    </>
  );
}

/** Shows Λ = ΩᵀΩ, which unlike Ω is square and the same for every rotation of the rows. */
function mixtureViews({ dissimilarities, mixing }: MixtureSummary): JSX.Element {
  const names = dissimilarities.map(({ name }) => name);
  const trace = mixing.flat().reduce((sum, entry) => sum + entry ** 2, 0);
  const cells = names.map((first, row) =>
    names.map((second, column) => {
      const entry = mixing.reduce((sum, entries) => sum + entries[row] * entries[column], 0) / trace;
      const text = entry ? entry.toFixed(2) : '·';
      return { text, tooltip: `${first} × ${second}`, strength: Math.sqrt(Math.abs(entry)), isNegative: entry < 0 };
    }),
  );
  return (
    <>
      <div>
        <h3>Dissimilarities by weight</h3>
        {relevanceBars(dissimilarities.map(({ name, weight }) => ({ name, relevance: weight })))}
        <p class="note">Those whose weight fell to zero are not in the model.</p>
      </div>
      <div>
        <h3>The mixing matrix, ΩᵀΩ</h3>
        <Matrix title="Mixing matrix" rows={names.map(className)} columns={names} cells={cells} />
      </div>
    </>
  );
}

function relevanceBars(items: ModelSummary['features'], longest?: number): JSX.Element {
  const bars = items.map(({ name, relevance }) => ({ name: quoted(name), value: relevance, text: percent(relevance) }));
  return <Bars bars={bars} longest={longest} />;
}

function pointOf(x: number, result: Measured, remark: string, isRinged = false): Point {
  const tooltip = `${percent(result.accuracy)}, ${remark}`;
  return { x, y: result.accuracy, range: foldRange(result), tooltip, marker: isRinged ? 'ringed' : 'dot' };
}
