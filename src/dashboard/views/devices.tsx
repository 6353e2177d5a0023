import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DevicePage, DeviceReport } from '../../protocol/api.ts';
import { usePolled } from '../api.ts';
import { ago } from '../format.ts';
import { Empty, Panel, Swatch, Table } from '../parts/layout.tsx';
import { Pager } from '../parts/pager.tsx';
import type { Scope } from '../scope.ts';
import { WarningTag } from './warnings.tsx';

const PAGE = 20;
const FILTERS = {
  all: 'All',
  online: 'Online',
  behind: 'Behind',
  refusing: 'Refusing their release',
  canaries: 'Canaries',
};

export function DevicesPanel({ scope }: { scope: Scope }): JSX.Element | null {
  const [query, setQuery] = useState({ search: '', only: 'all', offset: 0 });
  const { search, only, offset } = query;
  const { data } = usePolled<DevicePage>(
    `${scope.taskPath}/devices?${new URLSearchParams({ search, only, offset: `${offset}`, limit: `${PAGE}` })}`,
  );
  if (!data) return null;
  const { total, devices } = data;
  const tools = (
    <>
      <input
        type="search"
        aria-label="Find a device"
        placeholder="Find a device"
        value={search}
        onInput={({ currentTarget }) => setQuery({ only, search: currentTarget.value, offset: 0 })}
      />
      <select
        aria-label="Which devices"
        value={only}
        onChange={({ currentTarget }) => setQuery({ search, only: currentTarget.value, offset: 0 })}
      >
        {Object.entries(FILTERS).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </>
  );
  const isFiltered = search !== '' || only !== 'all';
  return (
    <Panel title="Devices" tools={(total > 0 || isFiltered) && tools}>
      {total > 0 && (
        <Table label="Devices" headings={['Device', 'Predicts', 'Release', 'State', 'Profile', 'Last prediction']}>
          {devices.map((device) => (
            <Row key={device.name} device={device} scope={scope} />
          ))}
        </Table>
      )}
      {total === 0 && (isFiltered ? <Empty>No device matches.</Empty> : <NoDevices scope={scope} />)}
      <Pager offset={offset} size={PAGE} total={total} onTurn={(offset) => setQuery({ ...query, offset })} />
    </Panel>
  );
}

export function NoDevices({ scope }: { scope: Scope }): JSX.Element {
  return (
    <Empty>
      <p>A device appears with its first message.</p>
      {scope.gateway.phoneTasks.includes(scope.task) && (
        <button type="button" onClick={scope.pairPhone}>
          Use your phone as one
        </button>
      )}
    </Empty>
  );
}

function Row({ device, scope }: { device: DeviceReport; scope: Scope }): JSX.Element {
  const { name, online, profile, running, due, canary, refusal, predicted, predictedAtMs } = device;
  const state = online === null ? 'sends only' : online ? 'online' : 'offline';
  return (
    <tr>
      <th scope="row">
        <a href={scope.linkTo({ view: 'teach', device: name })}>{name}</a>
        <WarningTag scope={scope} about={{ device: name }} />
      </th>
      <td>{predicted === null ? '–' : <Swatch colour={scope.colourOf(predicted)}>{predicted}</Swatch>}</td>
      <td>
        {running ?? '–'} {canary && <span class="tag canary">canary</span>}
        {refusal !== null ? (
          <span class="tag rolledBack">
            refused {due}: <bdi>{refusal}</bdi>
          </span>
        ) : (
          online && (running ?? 0) < (due ?? 0) && <span class="tag">due {due}</span>
        )}
      </td>
      <td>
        <Swatch colour={online ? 'var(--good)' : 'var(--rule-strong)'}>{state}</Swatch>
      </td>
      <td>{profile}</td>
      <td>{predictedAtMs === null ? '–' : ago(predictedAtMs)}</td>
    </tr>
  );
}
