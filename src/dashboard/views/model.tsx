import type { JSX } from 'preact';
import { Bars } from '../../charts/bars.tsx';
import { ClassMap } from '../../charts/class-map.tsx';
import { Matrix } from '../../charts/matrix.tsx';
import { counted, percent } from '../../charts/numbers.ts';
import type { ModelReport } from '../../protocol/api.ts';
import { usePolled } from '../api.ts';
import { Responsive } from '../charts/responsive.tsx';
import { Headline, Panel, Swatch } from '../parts/layout.tsx';
import type { Scope } from '../scope.ts';
import { whyNoRelease } from '../standing.ts';
import { BudgetPanel } from './budget.tsx';
import { FirstSteps } from './first-steps.tsx';
import { Warnings } from './warnings.tsx';

type ReleaseSummary = NonNullable<ModelReport['release']>;

const QUESTION = 'What did it learn?';
const FEATURES_SHOWN = 24;
const LEGEND_MAX = 24;
const LIST = new Intl.ListFormat('en');

export function ModelView({ scope }: { scope: Scope }): JSX.Element | null {
  const { data } = usePolled<ModelReport>(`${scope.profilePath}/model`);
  if (!data) return null;
  const { release, map } = data;
  if (!release && scope.classes.length < 2) {
    return (
      <>
        <Headline question={QUESTION} answer="Nothing yet. A model appears with its first two classes." />
        <Warnings scope={scope} view="model" />
        <FirstSteps scope={scope} />
      </>
    );
  }
  return (
    <>
      <Headline question={QUESTION} answer={release ? summaryOf(release) : whyNoRelease(scope.profileStatus)} />
      <Warnings scope={scope} view="model" />
      <div class="panels">
        <div class="column" style={{ '--span': release ? 7 : 12 }}>
          {map && (
            <Panel
              title="The classes as the metric sees them"
              note="Along Ω’s two leading directions. Diamonds are prototypes, dots are examples, and rings are the latest windows."
            >
              <Responsive height={380}>
                {(size) => <ClassMap {...size} {...map} colourOf={scope.colourOf} />}
              </Responsive>
              <ul class="legend">
                {map.classes.slice(0, LEGEND_MAX).map(({ label }) => (
                  <li key={label}>
                    <Swatch colour={scope.colourOf(label)}>{label}</Swatch>
                  </li>
                ))}
              </ul>
            </Panel>
          )}
          {release?.mixture && <MixturePanel mixture={release.mixture} />}
          <BudgetPanel scope={scope} />
        </div>
        {release && <RelevancePanel release={release} />}
      </div>
    </>
  );
}

function summaryOf({ number, features, bytes, idle }: ReleaseSummary): string {
  const spared = idle.length > 0 && idle.length <= 3 ? `, and does without ${LIST.format(idle)}` : '';
  return `Release ${number} needs ${counted(features.length, 'feature')} and ${counted(bytes, 'byte')}${spared}.`;
}

function RelevancePanel({ release: { features, idle } }: { release: ReleaseSummary }): JSX.Element {
  const shown = features.slice(0, FEATURES_SHOWN);
  const sensors = [...new Set(features.map(({ sensor }) => sensor))].map((sensor) => ({
    sensor,
    share: features.reduce((sum, each) => sum + (each.sensor === sensor ? each.relevance : 0), 0),
  }));
  return (
    <Panel title="Feature relevance" note="Each feature’s share of the release’s metric." span={5}>
      {sensors
        .sort((a, b) => b.share - a.share)
        .map(({ sensor, share }) => (
          <div key={sensor} class="group">
            <h3>
              {sensor} <b>{percent(share, 0)}</b>
            </h3>
            <Bars
              longest={features[0].relevance}
              bars={shown
                .filter((feature) => feature.sensor === sensor)
                .map(({ name, meaning, relevance }) => ({
                  name: <span title={name}>{meaning}</span>,
                  value: relevance,
                  text: percent(relevance),
                }))}
            />
          </div>
        ))}
      {features.length > shown.length && <p class="note">And {features.length - shown.length} lesser features.</p>}
      {idle.length > 0 && <p class="note">Not read, and free to switch off: {LIST.format(idle)}.</p>}
    </Panel>
  );
}

function MixturePanel({
  mixture: { dissimilarities, mixing },
}: {
  mixture: NonNullable<ReleaseSummary['mixture']>;
}): JSX.Element {
  const largest = Math.max(...mixing.flat().map(Math.abs));
  return (
    <Panel
      title="How it mixes its dissimilarities"
      note="Their weights, and the mixing matrix, which has a column for each."
    >
      <Bars
        bars={dissimilarities.map(({ name, weight }, at) => ({
          name: `${at + 1}. ${name}`,
          value: weight,
          text: percent(weight),
        }))}
      />
      <Matrix
        title="Mixing matrix"
        rows={mixing.map((_, row) => `Row ${row + 1}`)}
        columns={dissimilarities.map(({ name }) => name)}
        cells={mixing.map((row) =>
          row.map((entry) => ({ text: entry.toFixed(2), strength: Math.abs(entry) / largest, isNegative: entry < 0 })),
        )}
      />
    </Panel>
  );
}
