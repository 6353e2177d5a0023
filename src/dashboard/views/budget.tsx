import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { counted, figure, percent } from '../../charts/numbers.ts';
import type { SizesReport } from '../../protocol/api.ts';
import type { Size } from '../../protocol/commands.ts';
import type { ProfileStatus } from '../../protocol/status.ts';
import { post, usePolled } from '../api.ts';
import { measureOf, SizeChart } from '../charts/sizes.tsx';
import { sentence } from '../format.ts';
import { ActionButton } from '../parts/action-button.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Empty, Panel } from '../parts/layout.tsx';
import { act } from '../parts/notices.tsx';
import type { Scope } from '../scope.ts';
import { SCORE_NAME, scoreOf, useHistory } from '../score.ts';

type Measured = SizesReport['sizes'][number];

/** A size that scores this much below the current release needs a second yes. */
const CLEAR_LOSS = 0.02;
const CHANGED = 'The budget is changed.';

export function BudgetPanel({ scope }: { scope: Scope }): JSX.Element | null {
  const { profile, profileStatus, profilePath, command } = scope;
  const path = `${profilePath}/sizes`;
  const { data } = usePolled<SizesReport>(path);
  const history = useHistory(scope);
  const [pickedName, pick] = useState<string | undefined>(undefined);
  const [doubted, setDoubted] = useState<Measured | undefined>(undefined);
  const [hasChanged, setChanged] = useState(false);
  useEffect(() => {
    if (data?.learned === null) post(path).catch(() => {});
  }, [data, path]);
  if (!data || !history) return null;

  const { sizes, budget, measuring, learned, validated, problem } = data;
  const picked = sizes.find((size) => nameOf(size) === pickedName);
  const current = scoreOf(history, profileStatus.release, profileStatus.score);
  async function setBudget(size: Size | null): Promise<void> {
    await command({ command: 'budget', profile, budget: size });
    setChanged(true);
  }
  async function choose(size: Measured): Promise<void> {
    if (current !== null && size.score < current - CLEAR_LOSS) setDoubted(size);
    else await act(setBudget(size.budget), CHANGED);
  }
  const basis = `${SCORE_NAME}, measured at ${counted(learned ?? 0, 'example')}${validated ? '' : ', partly on those that it was trained on'}.`;
  const again = (
    <ActionButton disabled={measuring} run={() => act(post(path), 'Measuring each size again.')}>
      {measuring ? 'Measuring…' : 'Measure again'}
    </ActionButton>
  );
  return (
    <Panel title="Accuracy against size" note={`${describe(budget)} ${sizes.length > 0 ? basis : ''}`} tools={again}>
      {sizes.length === 0 ? (
        <Empty>{problem && !measuring ? sentence(problem) : 'A model of each size is being made.'}</Empty>
      ) : (
        <>
          <SizeChart sizes={sizes} picked={picked} onPick={(size) => pick(nameOf(size))} />
          <fieldset class="choices">
            <legend class="unseen">Size</legend>
            {sizes.map((size) => (
              <label key={nameOf(size)}>
                <input type="radio" name="size" checked={size === picked} onChange={() => pick(nameOf(size))} />
                <b>{nameOf(size)}</b> {percent(size.score)}
                {size.budget.features !== undefined && ` · ${figure(size.bytes)} B`}
              </label>
            ))}
          </fieldset>
        </>
      )}
      <div class="tools">
        <ActionButton isPrimary disabled={!picked} run={() => picked && choose(picked)}>
          {picked ? `Use ${nameOf(picked)}` : 'Pick a size'}
        </ActionButton>
        {budget.chosen && (
          <ActionButton run={() => act(setBudget(null), CHANGED)}>Back to the configured budget</ActionButton>
        )}
      </div>
      {(budget.chosen || hasChanged) && (
        <p aria-live="polite">
          {budget.evaluated ? outcomeOf(profileStatus) : 'A model for this budget is being evaluated.'}
        </p>
      )}
      {doubted && (
        <Dialog
          title={`Use ${nameOf(doubted)}?`}
          onClose={() => setDoubted(undefined)}
          action={{ name: 'Use it anyway', isGrave: true, run: () => setBudget(doubted.budget).then(() => CHANGED) }}
        >
          <p>
            Its mean recall is {percent(doubted.score)}, against {percent(current)} for release {profileStatus.release}.
            A model of this size is released although it is worse.
          </p>
        </Dialog>
      )}
    </Panel>
  );
}

function nameOf(size: Measured): string {
  return counted(...measureOf(size));
}

function describe({ features, maxBytes }: Size): string {
  const limits = [features && counted(features, 'feature'), maxBytes && counted(maxBytes, 'byte')].filter(Boolean);
  return limits.length > 0 ? `The budget is ${limits.join(' and ')}.` : '';
}

function outcomeOf({ release, features = [], bytes = 0, waiting, canary, reason }: ProfileStatus): string {
  if (waiting) return `Release ${waiting} is made, and waits in Fleet.`;
  if (canary) return `Release ${canary.release} is with the canaries.`;
  if (!release) return `Nothing is released: ${reason}.`;
  const size = `${counted(features.length, 'feature')} and ${counted(bytes, 'byte')}`;
  return reason === 'no real gain'
    ? `Release ${release} stays, with ${size}: it fits this budget, and a new model gave no real gain.`
    : `Release ${release} is out, with ${size}. The gate’s latest decision: ${reason}.`;
}
