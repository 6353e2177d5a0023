import type { JSX } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { figure, percent } from '../../charts/numbers.ts';
import type { Evaluation } from '../evaluation.ts';
import { caveatsOf, describeData, describeFolding, describeSpread, headlineResultOf } from '../wording.ts';
import { quoted } from './parts.tsx';
import { confusionSection, costSection, modelSection, sizeSection } from './sections.tsx';
import { styleSheet } from './style.ts';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/** One HTML page that has no script and may load nothing. */
export function renderReport(evaluation: Evaluation, title: string): string {
  const { costs, classes, folding } = evaluation;
  const page = (
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta http-equiv="Content-Security-Policy" content={POLICY} />
      <link rel="icon" href="data:," />
      <title>{title} · Whittle evaluation</title>
      <style dangerouslySetInnerHTML={{ __html: styleSheet(classes.length) }} />
      <header>
        <p class="brand">
          <svg viewBox="0 0 20 16" aria-hidden="true">
            <path d="M0 2h20M0 8h13M0 14h6" />
          </svg>
          Whittle evaluation
        </p>
        <h1>{quoted(title)}</h1>
        <p class="lead">
          {describeData(evaluation)}. Tested in {describeFolding(evaluation)}.
        </p>
      </header>
      <main>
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
      </main>
      <footer>
        Scores are of the quantised models that a device would run, on examples that they never saw. Scaling and the
        choice of features happen inside each fold. Seed {folding.seed}.
      </footer>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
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
