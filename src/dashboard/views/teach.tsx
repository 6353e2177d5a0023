import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DevicePage } from '../../protocol/api.ts';
import { usePolled } from '../api.ts';
import { Empty, Headline, Panel } from '../parts/layout.tsx';
import type { Scope } from '../scope.ts';
import type { Span } from '../span.ts';
import { ClassesPanel } from './classes.tsx';
import { NoDevices } from './devices.tsx';
import { LabelQueriesPanel } from './label-queries.tsx';
import { LiveSignal } from './live-signal.tsx';
import { RecordingsPanel } from './recordings.tsx';
import { Warnings } from './warnings.tsx';

const OFFERED_MAX = 50;

export function TeachView({ scope }: { scope: Scope }): JSX.Element | null {
  const [search, setSearch] = useState('');
  const [sought, setSought] = useState<(Span & { device: string }) | undefined>(undefined);
  const { data } = usePolled<DevicePage>(
    `${scope.taskPath}/devices?${new URLSearchParams({ search, limit: `${OFFERED_MAX}` })}`,
    2000,
  );
  const [first, setFirst] = useState<string | undefined>(undefined);
  if (!data) return null;
  // The device that is shown unasked stays the same while others come and go.
  const likeliest = data.devices.toSorted((a, b) => (b.predictedAtMs ?? 0) - (a.predictedAtMs ?? 0)).at(0);
  if (first === undefined && likeliest) setFirst(likeliest.name);
  const device = scope.device ?? first;
  const show = (name: string): void => location.assign(scope.linkTo({ device: name }));

  const tools = device && (
    <>
      {(data.total > OFFERED_MAX || search !== '') && (
        <input
          type="search"
          aria-label="Find a device"
          placeholder="Find a device"
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
      )}
      <select aria-label="Device" value={device} onChange={({ currentTarget }) => show(currentTarget.value)}>
        {[...new Set([...data.devices.map(({ name }) => name), device])].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </>
  );
  return (
    <>
      <Headline
        question="What should it know?"
        answer={device ? 'Drag over the signal, and say what happened there.' : 'There is no signal to label yet.'}
      />
      <Warnings scope={scope} view="teach" />
      <div class="panels">
        <Panel title="Live signal" tools={tools}>
          {device ? (
            <LiveSignal
              key={device}
              scope={scope}
              device={device}
              sought={sought?.device === device ? sought : undefined}
            />
          ) : (
            <NoDevices scope={scope} />
          )}
        </Panel>
        <RecordingsPanel scope={scope} />
        <LabelQueriesPanel
          scope={scope}
          onShow={(window) => {
            setSought(window);
            show(window.device);
            scrollTo({ top: 0 });
          }}
        />
        <Panel title="Classes" span={6}>
          {scope.classes.length > 0 ? (
            <ClassesPanel scope={scope} />
          ) : (
            <Empty>A class appears with its first label.</Empty>
          )}
        </Panel>
      </div>
    </>
  );
}
