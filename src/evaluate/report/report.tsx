import type { JSX } from 'preact';
import { figure, percent } from '../../charts/numbers.ts';
import type { Evaluation } from '../evaluation.ts';
import { caveatsOf, describeData, describeFolding, describeSpread, headlineResultOf } from '../wording.ts';
import { renderPage } from './page.tsx';
import { confusionSection, costSection, modelSection, sizeSection } from './sections.tsx';

export function renderReport(evaluation: Evaluation, title: string): string {
  const { costs, classes, folding } = evaluation;
  return renderPage({
    title,
    classCount: classes.length,
    lead: `${describeData(evaluation)}. Tested in ${describeFolding(evaluation)}.`,
    main: (
      <>
        {caveatsOf(evaluation).map((text) => (
          <p key={text} class="caveat">
            {text}.
          </p>
        ))}
        {headline(evaluation)}
        {sizeSection(evaluation)}
        {costs && costSection(costs)}
        {confusionSection(evaluation)}
        {modelSection(evaluation)}
      </>
    ),
    footer:
      'Scores are of the quantised models that a device would run, on examples that they never saw. Scaling and the ' +
      `choice of features happen inside each fold. Seed ${folding.seed}.`,
  });
}

function headline(evaluation: Evaluation): JSX.Element {
  const { full, data, meanRecall } = evaluation;
  const headlineResult = headlineResultOf(evaluation);
  const tiles = [
    ['Accuracy', percent(headlineResult.accuracy), `${describeSpread(headlineResult)} by fold`],
    ['Macro-F1', headlineResult.macroF1.toFixed(3), `mean recall ${percent(meanRecall)}`],
    ['Features', figure(headlineResult.features), `of ${figure(data.features)}`],
    ['Bytes', figure(headlineResult.bytes), `full model ${figure(full.bytes)}`],
  ].map(([name, value, remark]) => (
    <div key={name}>
      <dt>{name}</dt>
      <dd class="value">{value}</dd>
      <dd>{remark}</dd>
    </div>
  ));
  return <dl class="card tiles">{tiles}</dl>;
}
