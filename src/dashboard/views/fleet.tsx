import type { JSX } from 'preact';
import { counted, figure } from '../../charts/numbers.ts';
import type { RefusalReport, ReleaseReport } from '../../protocol/api.ts';
import { usePolled } from '../api.ts';
import { ago } from '../format.ts';
import { Headline, Panel, Table } from '../parts/layout.tsx';
import type { Scope } from '../scope.ts';
import { scoreOf, useHistory } from '../score.ts';
import { DevicesPanel } from './devices.tsx';
import { ReleasesPanel } from './releases.tsx';
import { RolloutPanel } from './rollout.tsx';
import { UnusedPanel } from './unused.tsx';
import { Warnings } from './warnings.tsx';

const REFUSALS_SHOWN = 8;

export function FleetView({ scope }: { scope: Scope }): JSX.Element | null {
  const { data } = usePolled<ReleaseReport[]>(`${scope.taskPath}/releases`);
  const history = useHistory(scope);
  if (!data || !history) return null;
  const releases = data
    .filter(({ profile }) => profile === scope.profile)
    .map((release) => ({ ...release, score: scoreOf(history, release.number, release.score) }));
  return (
    <>
      <Headline question="Who runs what?" answer={summaryOf(scope)} />
      <Warnings scope={scope} view="fleet" />
      <div class="panels">
        {releases.length > 0 && <RolloutPanel scope={scope} releases={releases} />}
        <ReleasesPanel scope={scope} releases={releases} />
        <DevicesPanel scope={scope} />
        <RefusalsPanel scope={scope} />
        <UnusedPanel scope={scope} />
      </div>
    </>
  );
}

function summaryOf({ status: { devices, releases } }: Scope): string {
  const { online, behind } = devices;
  if (online === 0) return 'No device says that it is online.';
  const present = `${counted(online, 'device is', 'devices are')} online`;
  if (Object.keys(releases).length === 0) return `${present}, with no release to run yet.`;
  return behind === 0 ? `${present} and up to date.` : `${present}, and ${counted(behind, 'is', 'are')} behind.`;
}

function RefusalsPanel({ scope }: { scope: Scope }): JSX.Element {
  const { data = [] } = usePolled<RefusalReport[]>(`${scope.taskPath}/refusals`, 2000);
  const { refusals, gaps } = scope.status;
  const counts = Object.entries({ ...refusals, 'missing by seq': gaps })
    .filter(([, count]) => count > 0)
    .map(([reason, count]) => `${reason} ${figure(count)}`);
  return (
    <Panel
      title="Refused messages"
      note={
        counts.length > 0
          ? `In all: ${counts.join(', ')}.`
          : 'None. A message that the gateway cannot use appears here with the reason.'
      }
    >
      {data.length > 0 && (
        <Table label="Refused messages" headings={['When', 'Device', 'Reason', 'Cause']}>
          {data.slice(0, REFUSALS_SHOWN).map(({ atMs, device, reason, error }, at) => (
            <tr key={at}>
              <td>{ago(atMs)}</td>
              <td>
                <bdi>{device}</bdi>
              </td>
              <td>{reason}</td>
              <td class="prose">{error}</td>
            </tr>
          ))}
        </Table>
      )}
    </Panel>
  );
}
