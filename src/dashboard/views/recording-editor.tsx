// One recording among its neighbours, and what can be done to it.
import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { counted } from '../../charts/numbers.ts';
import type { RecordingPlot, RecordingReport, Stretch } from '../../protocol/recordings.ts';
import { type Polled, usePolled } from '../api.ts';
import { RecordingChart } from '../charts/recording.tsx';
import { timeOf } from '../charts/time-axis.ts';
import { confined, MOVES } from '../charts/zoom.ts';
import { beganAt, dateAndTime, duration, isDate, sentence } from '../format.ts';
import { labelSpan, sendLabel } from '../labelling.ts';
import { ClassChoice } from '../parts/class-choice.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { Empty } from '../parts/layout.tsx';
import { act, type Notice } from '../parts/notices.tsx';
import type { Scope } from '../scope.ts';
import { lengthOf, overlapOf, type Span, scaled } from '../span.ts';

interface RecordingEditorProps {
  scope: Scope;
  recording: RecordingReport;
  onClose(): void;
}

const POLL_MS = 3000;
/** The plot is asked for once it has held still for this long, with as much again around it. */
const FETCHED = { afterMs: 100, factor: 2, points: 2000 };
const CONTEXT_FACTOR = 1.25;
const MOVE_BUTTONS = [
  { name: 'Earlier', sign: '←', move: MOVES.earlier },
  { name: 'Zoom out', sign: '−', move: MOVES.further },
  { name: 'Zoom in', sign: '+', move: MOVES.closer },
  { name: 'Later', sign: '→', move: MOVES.later },
];

export function RecordingEditor({ scope, recording, onClose }: RecordingEditorProps): JSX.Element {
  const { device, clock, fromMs, toMs } = recording;
  const [selection, setSelection] = useState<Span>({ fromMs, toMs });
  const [shown, setShown] = useState(() => confined(scaled(selection, CONTEXT_FACTOR), selection));
  const [isErasing, setErasing] = useState(false);
  const { data: plot, problem } = usePlot(scope, recording, shown);
  const editor = useRef<HTMLDivElement>(null);
  useEffect(() => {
    editor.current?.scrollIntoView({ block: 'nearest' });
  }, [plot === undefined]);
  if (!plot) return <Empty>{problem ? sentence(problem) : 'Reading the samples…'}</Empty>;

  const target = { device, clock, ...selection };
  const show = (wanted: Span): void => setShown(confined(wanted, plot.extent));
  const offcuts = offcutsOf(plot, selection);
  async function erase(): Promise<string> {
    const { examples } = await scope.command({ command: 'erase', device, clock, from: target.fromMs, to: target.toMs });
    onClose();
    return `The samples are deleted${examples === undefined ? '' : `, and ${counted(examples, 'example')} with them`}.`;
  }
  const actions = (
    <>
      <button
        type="button"
        disabled={offcuts.length === 0}
        title="Takes the label off the rest of the recording"
        onClick={() => act(trim(scope, target, offcuts))}
      >
        Trim to the selection
      </button>
      <button type="button" class="end" onClick={() => setErasing(true)}>
        Delete samples…
      </button>
    </>
  );
  return (
    <div class="group" ref={editor}>
      <div class="tools">
        <h3>
          <bdi>{device}</bdi> <span class="note">{dateAndTime(beganAt(recording))}</span>
        </h3>
        <div class="segments">
          {MOVE_BUTTONS.map(({ name, sign, move }) => (
            <button key={name} type="button" aria-label={name} title={name} onClick={() => show(move(shown))}>
              {sign}
            </button>
          ))}
        </div>
        <div class="segments">
          <button type="button" onClick={() => show(scaled(selection, CONTEXT_FACTOR))}>
            Selection
          </button>
          <button type="button" onClick={() => show(scaled(plot.extent, 1.05))}>
            All
          </button>
        </div>
      </div>
      <RecordingChart
        plot={scope.windowMs === 0 ? asVectors(plot) : plot}
        shown={shown}
        selection={selection}
        colourOf={scope.colourOf}
        onShow={setShown}
        onSelect={setSelection}
      />
      <p class="note">
        Showing {duration(lengthOf(shown))}
        {isDate(fromMs) ? '' : ' of the device’s own clock'}. Drag to move, and pinch or Ctrl-scroll to zoom. Drag the
        handles, or with Shift, to select.
      </p>
      {problem && <p class="problem">{sentence(problem)}</p>}
      <ClassChoice
        scope={scope}
        selection={selection}
        actions={actions}
        onLabel={(label) => act(labelSpan(scope, target, label, plot.labels))}
      />
      {isErasing && (
        <Dialog
          title={`Delete ${duration(lengthOf(selection))} of samples?`}
          onClose={() => setErasing(false)}
          action={{ name: 'Delete', isGrave: true, run: erase }}
        >
          <p>
            The gateway erases what <bdi>{device}</bdi> sent from {timeOf(selection.fromMs, 100)} to{' '}
            {timeOf(selection.toMs, 100)}, and the examples that were cut from it. This cannot be undone.
          </p>
          <p class="note">To keep the samples and only stop learning from them, remove their label instead.</p>
        </Dialog>
      )}
    </div>
  );
}

function usePlot({ taskPath }: Scope, { device, clock }: Stretch, shown: Span): Polled<RecordingPlot> {
  const [settled, setSettled] = useState(shown);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(shown), FETCHED.afterMs);
    return () => clearTimeout(timer);
  }, [shown]);
  const { fromMs, toMs } = scaled(settled, FETCHED.factor);
  const query = `from=${Math.floor(fromMs)}&to=${Math.ceil(toMs)}&points=${FETCHED.points}`;
  return usePolled(`${taskPath}/recordings/${encodeURIComponent(device)}/${clock}/plot?${query}`, POLL_MS);
}

/** Vectors have no length, so the chart joins them however far apart they are. */
function asVectors(plot: RecordingPlot): RecordingPlot {
  const pieces = plot.pieces.flatMap(({ fromMs, toMs, values }) =>
    values[0].map((_, at, { length }) => {
      const atMs = fromMs + ((toMs - fromMs) * at) / length;
      return { fromMs: atMs, toMs: atMs, values: values.map((channel) => [channel[at]]) };
    }),
  );
  return { ...plot, pieces };
}

/** What lies outside the selection, of the recording that has most of it. */
function offcutsOf({ labels, extent }: RecordingPlot, selection: Span): Span[] {
  const shared = (span: Span): number => lengthOf(overlapOf(span, selection));
  const most = labels.toSorted((a, b) => shared(b) - shared(a)).at(0);
  if (!most || shared(most) <= 0) return [];
  const { fromMs, toMs } = overlapOf(most, extent);
  return [
    { fromMs, toMs: selection.fromMs },
    { fromMs: selection.toMs, toMs },
  ].filter((span) => lengthOf(span) > 0);
}

async function trim(scope: Scope, target: Stretch, offcuts: Span[]): Promise<Notice> {
  let examples: number | undefined;
  for (const offcut of offcuts) {
    const { removed } = await sendLabel(scope, { ...target, ...offcut }, null);
    if (removed !== undefined) examples = (examples ?? 0) + removed;
  }
  const length = duration(offcuts.reduce((sum, offcut) => sum + lengthOf(offcut), 0));
  return {
    text:
      examples === undefined
        ? 'The change is on its way. Classes will show what it removes.'
        : `Trimmed by ${length}: ${counted(examples, 'example')} removed.`,
  };
}
