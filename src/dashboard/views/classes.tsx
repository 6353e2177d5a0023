import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted, figure } from '../../charts/numbers.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Swatch, Table } from '../parts/layout.tsx';
import type { Scope } from '../scope.ts';

interface EditProps {
  scope: Scope;
  label: string;
  onClose(): void;
}

const EDITS = { Rename, Merge, Delete };

export function ClassesPanel({ scope }: { scope: Scope }): JSX.Element {
  const [editing, setEditing] = useState<{ label: string; Edit: (props: EditProps) => JSX.Element } | undefined>(
    undefined,
  );
  return (
    <>
      <Table label="Classes" headings={['Class', 'Examples', 'Actions']}>
        {Object.entries(scope.status.classes).map(([label, count]) => (
          <tr key={label}>
            <th scope="row">
              <Swatch colour={scope.colourOf(label)}>{label}</Swatch>
            </th>
            <td>{figure(count)}</td>
            <td class="actions">
              {Object.entries(EDITS).map(([verb, Edit]) => (
                <button
                  key={verb}
                  type="button"
                  aria-label={`${verb} ${label}`}
                  disabled={Edit === Merge && scope.classes.length < 2}
                  onClick={() => setEditing({ label, Edit })}
                >
                  {verb}
                </button>
              ))}
            </td>
          </tr>
        ))}
      </Table>
      {editing && <editing.Edit scope={scope} label={editing.label} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function Rename({ scope, label, onClose }: EditProps): JSX.Element {
  const run = (fields: FormData): Promise<unknown> =>
    scope.command({ command: 'rename', class: label, to: `${fields.get('to')}` });
  return (
    <Dialog
      title={`Rename ${label}`}
      onClose={onClose}
      action={{ name: 'Rename', done: 'Renamed. The next release has the new name.', run }}
    >
      <label>
        New name <input name="to" defaultValue={label} maxLength={100} required />
      </label>
    </Dialog>
  );
}

function Merge({ scope, label, onClose }: EditProps): JSX.Element {
  const run = (fields: FormData): Promise<unknown> =>
    scope.command({ command: 'merge', classes: [label], into: `${fields.get('into')}` });
  return (
    <Dialog
      title={`Merge ${label}`}
      onClose={onClose}
      action={{ name: 'Merge', isGrave: true, done: 'Merged. The next release has one class for both.', run }}
    >
      <label>
        Its examples become
        <select name="into">
          {scope.classes
            .filter((other) => other !== label)
            .map((other) => (
              <option key={other} value={other}>
                {other}
              </option>
            ))}
        </select>
      </label>
      <p>This cannot be undone.</p>
    </Dialog>
  );
}

function Delete({ scope, label, onClose }: EditProps): JSX.Element {
  const run = (): Promise<unknown> => scope.command({ command: 'delete', class: label });
  return (
    <Dialog
      title={`Delete ${label}?`}
      onClose={onClose}
      action={{ name: 'Delete', isGrave: true, done: 'Deleted. The next release does without it.', run }}
    >
      <p>The gateway forgets its {counted(scope.status.classes[label] ?? 0, 'example')}. This cannot be undone.</p>
    </Dialog>
  );
}
