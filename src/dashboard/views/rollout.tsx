import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted, percent } from '../../charts/numbers.ts';
import type { ReleaseReport } from '../../protocol/api.ts';
import { sentence } from '../format.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Panel } from '../parts/layout.tsx';
import { act } from '../parts/notices.tsx';
import type { Scope } from '../scope.ts';

export function RolloutPanel({ scope, releases }: { scope: Scope; releases: ReleaseReport[] }): JSX.Element {
  const { profile, profileStatus, command } = scope;
  const { waiting, canary, release, paused } = profileStatus;
  const [faulty, setFaulty] = useState<number | undefined>(undefined);
  const approve = (number: number): Promise<boolean> =>
    act(command({ command: 'approve', profile, release: number }), `Release ${number} is approved.`);
  const reportOf = (number: number | undefined): ReleaseReport | undefined =>
    releases.find((each) => each.number === number);
  const running = releases.reduce((sum, each) => sum + each.running, 0);
  const current = reportOf(release);
  const canGoBack = canary !== undefined || releases.some(({ stage }) => stage === 'replaced');
  const rollBack = (
    <button type="button" disabled={!canGoBack} onClick={() => setFaulty(canary?.release ?? release)}>
      Roll back
    </button>
  );
  return (
    <Panel title="Roll-out">
      {paused && (
        <div class="warning tools">
          <p>Automatic releases are paused: {paused}.</p>
          <button
            type="button"
            onClick={() => act(command({ command: 'resume', profile }), 'Automatic releases go on.')}
          >
            Resume
          </button>
        </div>
      )}
      <ol class="stages">
        <Stage
          name="Waiting"
          number={waiting}
          text={waiting ? sentence(reportOf(waiting)?.reason ?? 'new') : 'Nothing awaits approval.'}
        >
          {waiting && (
            <button type="button" class="primary" disabled={canary !== undefined} onClick={() => approve(waiting)}>
              Approve
            </button>
          )}
        </Stage>
        <Stage
          name="With the canaries"
          number={canary?.release}
          share={canary && canary.confirmed / Math.max(1, canary.devices)}
          text={
            canary
              ? `${sentence(canary.reason)}${canary.examples > 0 ? ` It gets ${percent(canary.accuracy)} right, against ${percent(canary.baseline)}.` : ''}`
              : 'Nothing is on trial.'
          }
        >
          {canary && (
            <button type="button" class="primary" onClick={() => approve(canary.release)}>
              Send to everyone
            </button>
          )}
          {canary && rollBack}
        </Stage>
        <Stage
          name="For everyone"
          number={release}
          share={current && current.running / Math.max(1, running)}
          text={current ? `${counted(current.running, 'device runs', 'devices run')} it.` : 'Nothing is released.'}
        >
          {release && !canary && rollBack}
        </Stage>
      </ol>
      {faulty && (
        <Dialog
          title={`Roll back release ${faulty}?`}
          onClose={() => setFaulty(undefined)}
          action={{
            name: 'Roll back',
            isGrave: true,
            run: () =>
              command({ command: 'rollback', profile, from: faulty }).then(() => `Release ${faulty} is rolled back.`),
          }}
        >
          <p>Devices get the model before it again, under a new number. New releases then wait until you resume.</p>
        </Dialog>
      )}
    </Panel>
  );
}

interface StageProps {
  name: string;
  number: number | undefined;
  text: string;
  /** How far the release has got among the devices of this stage. */
  share?: number;
  children: ComponentChildren;
}

function Stage({ name, number, text, share, children }: StageProps): JSX.Element {
  return (
    <li class={number === undefined ? 'idle' : undefined}>
      <p class="eyebrow">{name}</p>
      {number !== undefined && <h3>Release {number}</h3>}
      {share !== undefined && <progress value={share} aria-label={`Devices on release ${number}`} />}
      <p class="note">{text}</p>
      <div class="tools">{children}</div>
    </li>
  );
}
