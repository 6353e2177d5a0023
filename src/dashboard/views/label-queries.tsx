import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { percent } from '../../charts/numbers.ts';
import type { WantedMessage } from '../../protocol/messages.ts';
import { usePolled } from '../api.ts';
import { deviceTime } from '../format.ts';
import { labelSpan } from '../labelling.ts';
import { Empty, Panel, Swatch, Table } from '../parts/layout.tsx';
import { act } from '../parts/notices.tsx';
import type { Scope } from '../scope.ts';
import type { Span } from '../span.ts';

const POLL_MS = 5000;
const SHOWN = 6;

export function LabelQueriesPanel({
  scope,
  onShow,
}: {
  scope: Scope;
  onShow(window: Span & { device: string }): void;
}): JSX.Element {
  const { data } = usePolled<WantedMessage>(`${scope.taskPath}/wanted`, POLL_MS);
  // The list holds still under a pointer or the focus, so that nobody labels a window that has just moved there.
  const [still, setStill] = useState<WantedMessage['windows'] | undefined>(undefined);
  const windows = still ?? data?.windows.slice(0, SHOWN) ?? [];
  const [hold, letGo] = [(): void => setStill(windows), (): void => setStill(undefined)];

  async function confirm(window: (typeof windows)[number]): Promise<void> {
    const { device, from, to, guess } = window;
    if (await act(labelSpan(scope, { device, fromMs: from, toMs: to }, guess))) {
      setStill((before) => (before && before.length > 1 ? before.filter((each) => each !== window) : undefined));
    }
  }

  return (
    <Panel title="Worth a label" note="The unlabelled windows that would teach it most." span={6}>
      {windows.length === 0 ? (
        <Empty>Nothing waits for a label. Windows appear here when devices stream without one.</Empty>
      ) : (
        <div onPointerEnter={hold} onPointerLeave={letGo} onFocusIn={hold} onFocusOut={letGo}>
          <Table label="Windows worth a label" headings={['Device', 'At', 'Its guess', 'Actions']}>
            {windows.map((window) => {
              const { device, from, to, guess, confidence } = window;
              const isGuess = scope.classes.includes(guess);
              return (
                <tr key={`${device}/${from}`}>
                  <th scope="row">{device}</th>
                  <td>{deviceTime(from)}</td>
                  <td>
                    {isGuess ? <Swatch colour={scope.colourOf(guess)}>{guess}</Swatch> : '–'}{' '}
                    <span class="note">{isGuess && percent(confidence, 0)}</span>
                  </td>
                  <td class="actions">
                    <button type="button" onClick={() => onShow({ device, fromMs: from, toMs: to })}>
                      Look
                    </button>
                    <button type="button" disabled={!isGuess} onClick={() => confirm(window)}>
                      That’s right
                    </button>
                  </td>
                </tr>
              );
            })}
          </Table>
        </div>
      )}
    </Panel>
  );
}
