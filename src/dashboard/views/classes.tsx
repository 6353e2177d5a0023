import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted, figure } from '../../charts/numbers.ts';
import { classNameOf } from '../labelling.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Swatch, Table } from '../parts/layout.tsx';
import type { Scope } from '../scope.ts';
import { WarningTag } from './warnings.tsx';

interface EditProps {
  scope: Scope;
  label: string;
  onClose(): void;
}

/** A class with fewer examples is never released alone. */
const LONE_EXAMPLES_MIN = 100;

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
              <WarningTag scope={scope} about={{ class: label }} />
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
  async function run(fields: FormData): Promise<string> {
    const to = classNameOf(fields.get('to'));
    if (to === label) throw new Error('that is its name already');
    await scope.command({ command: 'rename', class: label, to });
    return `Renamed to ${to}. The next release has the new name.`;
  }
  return (
    <Dialog title={`Rename ${label}`} onClose={onClose} action={{ name: 'Rename', run }}>
      <label>
        New name <input name="to" defaultValue={label} required />
      </label>
    </Dialog>
  );
}

function Merge({ scope, label, onClose }: EditProps): JSX.Element {
  const standstill = standstillWithout(scope, label);
  async function run(fields: FormData): Promise<string> {
    await scope.command({ command: 'merge', classes: [label], into: `${fields.get('into')}` });
    return `Merged. ${standstill ?? 'The next release has one class for both.'}`;
  }
  return (
    <Dialog title={`Merge ${label}`} onClose={onClose} action={{ name: 'Merge', isGrave: true, run }}>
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
      {standstill && <p class="warning">{standstill}</p>}
    </Dialog>
  );
}

function Delete({ scope, label, onClose }: EditProps): JSX.Element {
  const standstill = standstillWithout(scope, label);
  async function run(): Promise<string> {
    await scope.command({ command: 'delete', class: label });
    return `Deleted. ${standstill ?? 'The next release does without it.'}`;
  }
  return (
    <Dialog title={`Delete ${label}?`} onClose={onClose} action={{ name: 'Delete', isGrave: true, run }}>
      <p>
        The gateway forgets its {counted(scope.status.classes[label] ?? 0, 'example')}.{' '}
        {scope.status.recordings && 'Its recordings lose their label.'} This cannot be undone.
      </p>
      {standstill && <p class="warning">{standstill}</p>}
    </Dialog>
  );
}

/** What devices do when too few classes are left for a release. Undefined when there are enough. */
function standstillWithout({ classes, status }: Scope, label: string): string | undefined {
  const released = Object.values(status.profiles).flatMap((profile) => profile.classes ?? []);
  const others = classes.filter((other) => other !== label);
  if (others.filter((other) => released.includes(other)).length >= 2) return undefined;
  if (released.length === 0 && others.length >= 2) return undefined;
  const until = others.length < 2 ? 'there are two classes again' : 'two other classes have enough examples';
  const stale = released.includes(label) ? `, which still predicts ${label},` : '';
  const rule =
    released.length > 0
      ? `Devices keep their last model${stale} until ${until}.`
      : `Nothing is released until ${until}.`;
  return others.length === 1 && status.classes[others[0]] >= LONE_EXAMPLES_MIN
    ? `${rule} Only a model that tells ${others[0]} from anything unfamiliar may come sooner.`
    : rule;
}
