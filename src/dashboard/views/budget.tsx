import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { counted, figure, percent } from '../../charts/numbers.ts';
import type { SizesReport } from '../../protocol/api.ts';
import type { Size } from '../../protocol/commands.ts';
import { post, usePolled } from '../api.ts';
import { SizeChart } from '../charts/sizes.tsx';
import { sentence } from '../format.ts';
import { Empty, Panel } from '../parts/layout.tsx';
import { act } from '../parts/notices.tsx';
import type { Scope } from '../scope.ts';

export function BudgetPanel({ scope }: { scope: Scope }): JSX.Element | null {
  const path = `${scope.profilePath}/sizes`;
  const { data } = usePolled<SizesReport>(path);
  const [picked, setPicked] = useState<number | undefined>(undefined);
  const isUnmeasured = data?.learned === null;
  useEffect(() => {
    if (isUnmeasured) post(path).catch(() => {});
  }, [isUnmeasured, path]);
  if (!data) return null;

  const { sizes, budget, measuring, learned, validated, problem } = data;
  const setBudget = (size: Size | null): Promise<boolean> =>
    act(
      scope.command({ command: 'budget', profile: scope.profile, budget: size }),
      'The budget is changed, and a release for it is being evaluated.',
    );
  const basis = `Measured at ${counted(learned ?? 0, 'example')}${validated ? '' : ', partly on those that it was trained on'}.`;
  const again = (
    <button type="button" disabled={measuring} onClick={() => act(post(path), 'Measuring each size again.')}>
      {measuring ? 'Measuring…' : 'Measure again'}
    </button>
  );
  return (
    <Panel title="Accuracy against size" note={`${describe(budget)} ${sizes.length > 0 ? basis : ''}`} tools={again}>
      {sizes.length === 0 ? (
        <Empty>
          {problem && !measuring ? sentence(problem) : 'A model of each size is being made, smallest first.'}
        </Empty>
      ) : (
        <>
          <SizeChart sizes={sizes} picked={picked} onPick={setPicked} />
          <fieldset class="choices">
            <legend class="unseen">Size</legend>
            {sizes.map(({ features, bytes, score }) => (
              <label key={features}>
                <input type="radio" name="size" checked={features === picked} onChange={() => setPicked(features)} />
                <b>{counted(features, 'feature')}</b> {percent(score)} · {figure(bytes)} B
              </label>
            ))}
          </fieldset>
        </>
      )}
      <div class="tools">
        <button
          type="button"
          class="primary"
          disabled={picked === undefined}
          onClick={() => setBudget({ features: picked })}
        >
          {picked === undefined ? 'Pick a size' : `Use ${counted(picked, 'feature')}`}
        </button>
        {budget.chosen && (
          <button type="button" onClick={() => setBudget(null)}>
            Back to the configured budget
          </button>
        )}
      </div>
    </Panel>
  );
}

function describe({ features, maxBytes }: SizesReport['budget']): string {
  const limits = [features && counted(features, 'feature'), maxBytes && counted(maxBytes, 'byte')].filter(Boolean);
  return limits.length > 0 ? `The budget is ${limits.join(' and ')}.` : '';
}
