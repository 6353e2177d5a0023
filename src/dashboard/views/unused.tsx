import type { JSX } from 'preact';
import { counted, figure } from '../../charts/numbers.ts';
import { Panel, Table } from '../parts/layout.tsx';
import type { Scope } from '../scope.ts';

const CAUSES: Record<string, string> = {
  shed: 'Dropped under load. No label concerned them.',
  late: 'They came after their gap had been filled.',
  'run-too-short': 'Their samples broke off before a window was full.',
  'label-unmatched': 'Labels with no kept samples in their span.',
  unpublished: 'Events and changes that are only in the history, since the broker was away for too long.',
};

export function unusedCount({ status }: Scope): number {
  return Object.values(status.unused).reduce((sum, count) => sum + count, 0);
}

export function UnusedPanel({ scope }: { scope: Scope }): JSX.Element | null {
  const total = unusedCount(scope);
  if (total === 0) return null;
  return (
    <Panel
      title="Unused messages"
      note={`${counted(total, 'message was', 'messages were')} accepted, and gave nothing.`}
    >
      <Table label="Unused messages" headings={['Reason', 'Messages', 'Cause']}>
        {Object.entries(scope.status.unused).map(([reason, count]) => (
          <tr key={reason}>
            <th scope="row">{reason}</th>
            <td>{figure(count)}</td>
            <td class="prose">{CAUSES[reason]}</td>
          </tr>
        ))}
      </Table>
    </Panel>
  );
}
