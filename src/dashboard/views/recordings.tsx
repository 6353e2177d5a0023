// What a task has kept, by class and device.
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { counted } from '../../charts/numbers.ts';
import type { RecordingPage, RecordingReport, RecordingsStatus } from '../../protocol/recordings.ts';
import { download, usePolled } from '../api.ts';
import { ago, beganAt, dateAndTime, duration, sentence, size } from '../format.ts';
import { Empty, Panel, Swatch } from '../parts/layout.tsx';
import { act } from '../parts/notices.tsx';
import { Pager } from '../parts/pager.tsx';
import type { Scope } from '../scope.ts';
import { lengthOf, overlapOf } from '../span.ts';
import { RecordingEditor } from './recording-editor.tsx';

interface Filter {
  /** Null is the unlabelled ones, and undefined every class. */
  label?: string | null;
  device?: string;
}

type Groups = RecordingPage['groups'];

const PAGE = 8;
const POLL_MS = 3000;

export function RecordingsPanel({ scope }: { scope: Scope }): JSX.Element {
  const { recordings } = scope.status;
  if (recordings) return <Recordings scope={scope} stored={recordings} />;
  return (
    <Panel title="Recordings">
      <p class="note">
        This task keeps no recordings, since its configuration says <code>recordings: false</code>. It learns from
        labels, but there are no samples to look at again or to export.
      </p>
    </Panel>
  );
}

function Recordings({ scope, stored }: { scope: Scope; stored: RecordingsStatus }): JSX.Element {
  const [{ offset, ...filter }, setQuery] = useState<Filter & { offset: number }>({ offset: 0 });
  // Each opening is a new object, so that opening the same recording again selects all of it again.
  const [opened, setOpened] = useState<{ recording: RecordingReport } | undefined>(undefined);
  const path = `${scope.taskPath}/recordings`;
  const everything = usePolled<RecordingPage>(`${path}?unlabelled=true&limit=1`, POLL_MS);
  const { data: page, problem } = usePolled<RecordingPage>(
    `${path}?${queryOf(filter)}&offset=${offset}&limit=${PAGE}`,
    POLL_MS,
  );
  const isPastEnd = page !== undefined && offset > 0 && offset >= page.total;
  useEffect(() => {
    if (isPastEnd) setQuery({ ...filter, offset: 0 });
  }, [isPastEnd]);

  const groups = everything.data?.groups ?? [];
  const choose = (change: Filter): void => setQuery({ ...filter, ...change, offset: 0 });
  const tools = groups.length > 0 && (
    <>
      <DeviceChoice groups={groups} filter={filter} onChoose={choose} />
      <Export scope={scope} filter={filter} isPossible={filter.label !== null && Boolean(page?.total)} />
    </>
  );
  return (
    <Panel title="Recordings" note={describe(stored)} tools={tools}>
      {scope.status.warnings
        .filter(({ code }) => code === 'recordings-full')
        .map(({ message }) => (
          <p key={message} class="warning">
            {sentence(message)}
          </p>
        ))}
      {problem && <p class="problem">{sentence(problem)}</p>}
      {everything.data?.total === 0 && <Empty>Nothing is kept yet. Samples appear here as devices send them.</Empty>}
      {page && groups.length > 0 && (
        <>
          <ClassFilter scope={scope} groups={groups} filter={filter} onChoose={choose} />
          <div class="browser">
            <div class="group">
              <ul class="recordings" aria-label="Recordings">
                {page.recordings.map((recording) => (
                  <li key={`${recording.device}/${recording.clock}/${recording.fromMs}`}>
                    <Entry
                      scope={scope}
                      recording={recording}
                      isOpen={opened !== undefined && meet(recording, opened.recording)}
                      onOpen={() => setOpened({ recording })}
                    />
                  </li>
                ))}
              </ul>
              {page.total === 0 && <Empty>No recording matches.</Empty>}
              <Pager
                offset={offset}
                size={PAGE}
                total={page.total}
                onTurn={(offset) => setQuery({ ...filter, offset })}
              />
            </div>
            <div class="group">
              {opened ? (
                <RecordingEditor
                  key={opened}
                  scope={scope}
                  recording={opened.recording}
                  onClose={() => setOpened(undefined)}
                />
              ) : (
                <Empty>Pick a recording to see it, and to relabel, trim or delete it.</Empty>
              )}
            </div>
          </div>
        </>
      )}
    </Panel>
  );
}

interface FilterProps {
  groups: Groups;
  filter: Filter;
  onChoose(change: Filter): void;
}

function DeviceChoice({ groups, filter, onChoose }: FilterProps): JSX.Element {
  const devices = new Set([...groups.map(({ device }) => device), ...(filter.device ? [filter.device] : [])]);
  return (
    <select
      aria-label="Recorded by"
      value={filter.device ?? ''}
      onChange={({ currentTarget }) => onChoose({ device: currentTarget.value || undefined })}
    >
      <option value="">All devices</option>
      {[...devices].sort(new Intl.Collator('en', { numeric: true }).compare).map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}

function ClassFilter({ scope, groups, filter, onChoose }: FilterProps & { scope: Scope }): JSX.Element {
  const labels = new Set([...scope.classes, ...groups.flatMap(({ label }) => label ?? []), filter.label ?? null]);
  labels.delete(null);
  return (
    <div class="filters">
      {[undefined, ...labels, null].map((label) => {
        const own = groups
          .filter(({ device }) => device === (filter.device ?? device))
          .filter((group) => (label === undefined ? group.label !== null : group.label === label));
        const sum = (key: 'recordings' | 'seconds'): number => own.reduce((total, group) => total + group[key], 0);
        return (
          <button
            key={JSON.stringify(label) ?? ''}
            type="button"
            aria-pressed={label === filter.label}
            onClick={() => onChoose({ label })}
          >
            {label === undefined ? 'All classes' : <Class scope={scope} label={label} />}{' '}
            <span class="note">
              {counted(sum('recordings'), 'recording')} · {duration(1000 * sum('seconds'))}
            </span>
          </button>
        );
      })}
    </div>
  );
}

function Class({ scope, label }: { scope: Scope; label: string | null }): JSX.Element {
  return <Swatch colour={label === null ? 'var(--rule-strong)' : scope.colourOf(label)}>{label ?? 'No label'}</Swatch>;
}

function Entry(props: { scope: Scope; recording: RecordingReport; isOpen: boolean; onOpen(): void }): JSX.Element {
  const { label, device, windows } = props.recording;
  const unlabelled = props.scope.windowMs > 0 ? 'window' : 'vector';
  return (
    <button type="button" aria-current={props.isOpen} onClick={props.onOpen}>
      <Class scope={props.scope} label={label} /> <span>{duration(lengthOf(props.recording))}</span>{' '}
      <span class="note" title={dateAndTime(beganAt(props.recording))}>
        <bdi>{device}</bdi> · {ago(beganAt(props.recording))}
      </span>{' '}
      <span class="note">{counted(windows, label === null ? unlabelled : 'example')}</span>
    </button>
  );
}

function Export({ scope, filter, isPossible }: { scope: Scope; filter: Filter; isPossible: boolean }): JSX.Element {
  const [isBusy, setBusy] = useState(false);
  async function save(): Promise<void> {
    const name = `${scope.task}-recordings.zip`;
    setBusy(true);
    await act(download(`${scope.taskPath}/recordings/export?${queryOf(filter)}`, name), `Exported as ${name}.`);
    setBusy(false);
  }
  return (
    <button type="button" disabled={!isPossible || isBusy} onClick={save}>
      {isBusy ? 'Exporting…' : queryOf(filter) === '' ? 'Export all' : 'Export these'}
    </button>
  );
}

/** No class has the empty name, so asking for it leaves only the unlabelled ones. */
function queryOf({ label, device }: Filter): string {
  const query = new URLSearchParams(label === null ? { unlabelled: 'true' } : {});
  if (label !== undefined) query.set('label', label ?? '');
  if (device !== undefined) query.set('device', device);
  return `${query}`;
}

function meet(a: RecordingReport, b: RecordingReport): boolean {
  return a.device === b.device && a.clock === b.clock && lengthOf(overlapOf(a, b)) > 0;
}

function describe({ labelledBytes, unlabelledBytes, droppedBytes }: RecordingsStatus): string {
  const unlabelled = unlabelledBytes > 0 ? `, and unlabelled ones ${size(unlabelledBytes)}` : '';
  const dropped = droppedBytes > 0 ? ` ${size(droppedBytes)} of labelled ones have given way to newer ones.` : '';
  return `Labelled recordings take ${size(labelledBytes)}${unlabelled}.${dropped}`;
}
