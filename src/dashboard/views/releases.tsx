import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted, figure, percent } from '../../charts/numbers.ts';
import type { ReleaseReport } from '../../protocol/api.ts';
import { download } from '../api.ts';
import { ago } from '../format.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Empty, Panel, Table } from '../parts/layout.tsx';
import { act } from '../parts/notices.tsx';
import type { Scope } from '../scope.ts';
import { SCORE_NAME } from '../score.ts';
import { whyNoRelease } from '../standing.ts';

const SHOWN_AT_FIRST = 5;

export function ReleasesPanel({ scope, releases }: { scope: Scope; releases: ReleaseReport[] }): JSX.Element {
  const { task, taskPath, profile, command } = scope;
  const [showsAll, setShowsAll] = useState(false);
  const [pinning, setPinning] = useState<number | undefined>(undefined);
  const save = (number: number, route: string, extension: string): Promise<boolean> =>
    act(
      download(`${taskPath}/releases/${number}/${route}`, `${task}-${number}.${extension}`),
      `Release ${number} is downloaded.`,
    );
  const more = releases.length > SHOWN_AT_FIRST && (
    <button type="button" onClick={() => setShowsAll(!showsAll)}>
      {showsAll ? 'Show the latest' : `Show all ${releases.length}`}
    </button>
  );
  return (
    <Panel title="Releases" tools={more}>
      {releases.length === 0 ? (
        <Empty>
          {scope.classes.length >= 2 ? (
            <p>{whyNoRelease(scope.profileStatus)}</p>
          ) : (
            <p>
              None yet. <a href={scope.linkTo({ view: 'teach' })}>Label two classes</a> to get the first.
            </p>
          )}
        </Empty>
      ) : (
        <Table label="Releases" headings={['Release', 'Made', 'Size', SCORE_NAME, 'Running on', 'Why', 'Actions']}>
          {releases
            .slice(0, showsAll ? undefined : SHOWN_AT_FIRST)
            .map(({ number, stage, atMs, features, bytes, score, running, reason }) => (
              <tr key={number}>
                <th scope="row">
                  {number} <span class={`tag ${stage}`}>{stage === 'rolledBack' ? 'rolled back' : stage}</span>
                </th>
                <td>{ago(atMs)}</td>
                <td>
                  {counted(features, 'feature')}, {figure(bytes)} B
                </td>
                <td>{percent(score)}</td>
                <td>{counted(running, 'device')}</td>
                <td class="prose">{reason}</td>
                <td class="actions">
                  <button type="button" aria-label={`Pin release ${number}`} onClick={() => setPinning(number)}>
                    Pin
                  </button>
                  <button
                    type="button"
                    aria-label={`Download the model of release ${number}`}
                    onClick={() => save(number, 'model', 'model')}
                  >
                    ↓ Model
                  </button>
                  <button
                    type="button"
                    aria-label={`Download the C sources of release ${number}`}
                    onClick={() => save(number, 'c', 'zip')}
                  >
                    ↓ C
                  </button>
                </td>
              </tr>
            ))}
        </Table>
      )}
      {pinning && (
        <Dialog
          title={`Pin release ${pinning}?`}
          onClose={() => setPinning(undefined)}
          action={{
            name: 'Pin',
            run: () =>
              command({ command: 'pin', profile, release: pinning }).then(() => `Release ${pinning} is pinned.`),
          }}
        >
          <p>Every device of this profile runs its model, and new releases wait until you resume.</p>
        </Dialog>
      )}
    </Panel>
  );
}
