import type { JSX } from 'preact';
import { Bars } from '../../charts/bars.tsx';
import { ConfusionMatrix } from '../../charts/matrix.tsx';
import { counted, figure, percent } from '../../charts/numbers.ts';
import type { LearningReport } from '../../protocol/api.ts';
import type { DriftStatus } from '../../protocol/status.ts';
import { usePolled } from '../api.ts';
import { HistoryChart } from '../charts/history.tsx';
import { ago } from '../format.ts';
import { Figures, Headline, Panel } from '../parts/layout.tsx';
import type { Scope } from '../scope.ts';
import { scoreOf } from '../score.ts';
import { whyNoRelease } from '../standing.ts';
import { FirstSteps } from './first-steps.tsx';
import { UnusedPanel, unusedCount } from './unused.tsx';
import { Warnings } from './warnings.tsx';

type Confusion = NonNullable<LearningReport['confusion']>;

const QUESTION = 'Is it learning?';
/** A larger matrix cannot be read, so its worst entries are listed. */
const MATRIX_CLASSES_MAX = 16;
const MISTAKES_SHOWN = 12;

function newDeviceFigure({ newDeviceScore }: Scope['profileStatus']): [string, string][] {
  return newDeviceScore === undefined ? [] : [['Mean recall on a new device', percent(newDeviceScore)]];
}

export function LearningView({ scope }: { scope: Scope }): JSX.Element | null {
  const { status, profileStatus, classes, colourOf } = scope;
  const { data } = usePolled<LearningReport>(`${scope.profilePath}/learning`);
  if (!data) return null;
  const latest = data.history.at(-1);
  if (!latest || !data.confusion || (classes.length < 2 && latest.release === null)) {
    return (
      <>
        <Headline question={QUESTION} answer={`Not yet. ${whatIsMissing(scope)}`} />
        <Warnings scope={scope} view="learning" />
        <FirstSteps scope={scope} />
        <UnusedPanel scope={scope} />
      </>
    );
  }
  const note = latest.validated
    ? 'The share of each class that is recognised, averaged over the classes, on blocks of time that no model was trained on. Rings mark releases.'
    : 'Some classes have nothing held out yet and are scored on their training examples, which overstates their recall. Label more of each.';
  return (
    <>
      <Headline question={QUESTION} answer={summaryOf(data.history, profileStatus)}>
        <Figures
          items={[
            ['Examples', figure(status.learned)],
            ['Classes', figure(classes.length)],
            ...newDeviceFigure(profileStatus),
            ['Devices online', figure(status.devices.online)],
            ['Messages', figure(status.accepted)],
            ['Refused', figure(status.rejected)],
            ['Unused', figure(unusedCount(scope))],
          ]}
        />
      </Headline>
      <Warnings scope={scope} view="learning" />
      <div class="panels">
        <Panel title="Mean recall over time" note={note} span={8}>
          <HistoryChart history={data.history} />
        </Panel>
        <Panel title="Examples per class" span={4}>
          <Bars
            bars={Object.entries(status.classes).map(([label, value]) => ({
              name: <bdi>{label}</bdi>,
              value,
              text: figure(value),
              colour: colourOf(label),
            }))}
          />
        </Panel>
        <ConfusionPanel confusion={data.confusion} scope={scope} />
        <Panel title="Drift" note="The latest 128 against the thousand before." span={4}>
          <Drift name="Labelled examples that it got wrong" drift={status.drift.errors} />
          <Drift name="Inputs unlike their class" drift={status.drift.inputs} />
        </Panel>
        <UnusedPanel scope={scope} />
      </div>
    </>
  );
}

function whatIsMissing(scope: Scope): string {
  const { status, classes } = scope;
  if (classes.length >= 2) return 'The first examples are being evaluated.';
  if (classes.length === 1) return 'It knows one class, and needs a second.';
  if (status.used === 0 && unusedCount(scope) > 0) return 'Messages arrive, and none has been of use.';
  if (status.accepted > 0) return 'Samples arrive, and none has a label that teaches.';
  return status.rejected > 0 ? 'Every message so far was refused.' : 'No sensor has sent anything.';
}

function summaryOf(history: LearningReport['history'], profileStatus: Scope['profileStatus']): string {
  const { full, validated } = history[history.length - 1];
  const { release, score } = profileStatus;
  const basis = validated ? ' on held-out examples' : ', partly on examples that it was trained on';
  if (!release) return `The full model has a mean recall of ${percent(full)}${basis}. ${whyNoRelease(profileStatus)}`;
  const recall = scoreOf(history, release, score);
  if (recall === null) return `Release ${release} is out, and has no score yet.`;
  return `Release ${release} has a mean recall of ${percent(recall)}${basis}.`;
}

function ConfusionPanel({
  confusion: { labels, counts, release },
  scope,
}: {
  confusion: Confusion;
  scope: Scope;
}): JSX.Element {
  const model = release === null ? 'the full model' : `release ${release}`;
  const mistakes = counts
    .flatMap((row, i) =>
      row.map((value, j) => ({ name: `${labels[i]} → ${labels[j]}`, value: i === j ? 0 : value, text: figure(value) })),
    )
    .filter(({ value }) => value > 0);
  return labels.length > MATRIX_CLASSES_MAX ? (
    <Panel title="Confusion" note={mistakesNote(mistakes.length, model)} span={8}>
      <Bars bars={mistakes.sort((a, b) => b.value - a.value).slice(0, MISTAKES_SHOWN)} />
    </Panel>
  ) : (
    <Panel
      title="Confusion"
      note={`Each row is a true class, and each column what ${model} took it for. The score is the mean of the rows’ recalls.`}
      span={8}
    >
      <ConfusionMatrix labels={labels} counts={counts} colourOf={scope.colourOf} showsRecall />
    </Panel>
  );
}

function mistakesNote(kinds: number, model: string): string {
  if (kinds === 0) return `No mistakes by ${model} on the examples that it was scored on.`;
  return `${kinds > MISTAKES_SHOWN ? 'The most frequent of ' : ''}${counted(kinds, 'kind')} of mistake by ${model}.`;
}

function Drift({ name, drift: { recent, usual, alarms, latest } }: { name: string; drift: DriftStatus }): JSX.Element {
  const where = latest?.devices ? `on ${latest.devices.join(', ')}` : 'across the fleet';
  return (
    <div class="group">
      <h3>{name}</h3>
      <Bars
        longest={Math.max(0.25, recent, usual)}
        bars={[
          { name: 'Lately', value: recent, text: percent(recent) },
          { name: 'Before', value: usual, text: percent(usual), colour: 'var(--muted)' },
        ]}
      />
      <p class={latest ? 'warning' : 'note'}>
        {latest ? `${counted(alarms, 'alarm')}, the latest ${ago(latest.atMs)} ${where}.` : 'No alarm.'}
      </p>
    </div>
  );
}
