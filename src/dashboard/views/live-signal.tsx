import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { SignalReport } from '../../protocol/api.ts';
import { get, repeat } from '../api.ts';
import { SignalChart } from '../charts/signal.tsx';
import { sentence } from '../format.ts';
import { labelSpan } from '../labelling.ts';
import { ClassChoice } from '../parts/class-choice.tsx';
import { Empty } from '../parts/layout.tsx';
import { act } from '../parts/notices.tsx';
import type { Scope } from '../scope.ts';
import type { Span } from '../span.ts';

interface LiveSignalProps {
  scope: Scope;
  device: string;
  /** A span to go to and select. */
  sought: Span | undefined;
}

/** While there is a selection, the signal holds still. */
interface Held {
  signal: SignalReport;
  shown: Span;
  selection: Span;
}

const POLL_MS = 250;
const KEPT = { ms: 120_000, pieces: 2000 };
const LENGTHS_SECONDS = [10, 30, 120];

export function LiveSignal({ scope, device, sought }: LiveSignalProps): JSX.Element | null {
  const { signal, problem } = useSignal(`${scope.taskPath}/devices/${encodeURIComponent(device)}/signal`);
  const [seconds, setSeconds] = useState(30);
  const [held, setHeld] = useState<Held | undefined>(undefined);
  const isLoaded = signal !== undefined;
  useEffect(() => {
    if (!sought || !signal) return;
    const middleMs = (sought.fromMs + sought.toMs) / 2;
    setHeld({ signal, selection: sought, shown: { fromMs: middleMs - 500 * seconds, toMs: middleMs + 500 * seconds } });
  }, [sought, isLoaded]);

  const latest = signal?.pieces.at(-1);
  if (!signal) return problem ? <Empty>{sentence(problem)}</Empty> : null;
  if (!latest && !held) return <Empty>Waiting for this device’s next samples. One in quiet mode sends few.</Empty>;
  const shown = held?.shown ?? { fromMs: (latest?.toMs ?? 0) - 1000 * seconds, toMs: latest?.toMs ?? 0 };
  const select = (selection: Span | undefined): void =>
    setHeld(selection && { signal: held?.signal ?? signal, shown, selection });

  async function label(name: string | null): Promise<void> {
    // A span means nothing on another clock.
    const sent =
      held?.signal.clock === signal?.clock
        ? labelSpan(scope, { device, ...(held as Held).selection }, name, held?.signal.labels)
        : Promise.reject(new Error('the device has restarted since: select again'));
    if (await act(sent)) setHeld(undefined);
  }

  return (
    <>
      <SignalChart
        signal={held?.signal ?? signal}
        shown={shown}
        selection={held?.selection}
        colourOf={scope.colourOf}
        onSelect={select}
      />
      {held ? (
        <Labeller scope={scope} held={held} onSelect={select} onLabel={label} />
      ) : (
        <div class="tools">
          <button type="button" onClick={() => select({ fromMs: shown.toMs - (1000 * seconds) / 3, toMs: shown.toMs })}>
            Select without dragging
          </button>
          <div class="segments end">
            {LENGTHS_SECONDS.map((length) => (
              <button key={length} type="button" aria-pressed={length === seconds} onClick={() => setSeconds(length)}>
                {length} s
              </button>
            ))}
          </div>
        </div>
      )}
    </>
  );
}

interface LabellerProps {
  scope: Scope;
  held: Held;
  onSelect(selection: Span | undefined): void;
  onLabel(label: string | null): void;
}

function Labeller({ scope, held: { shown, selection }, onSelect, onLabel }: LabellerProps): JSX.Element {
  const { fromMs, toMs } = selection;
  const slider = (name: string, valueMs: number, move: (ms: number) => Span): JSX.Element => (
    <label class="inline grow">
      {name}
      <input
        type="range"
        min={(shown.fromMs - shown.toMs) / 1000}
        max="0"
        step="0.1"
        value={(valueMs - shown.toMs) / 1000}
        onInput={({ currentTarget }) => onSelect(move(shown.toMs + 1000 * currentTarget.valueAsNumber))}
      />
    </label>
  );
  return (
    <ClassChoice scope={scope} selection={selection} onLabel={onLabel} onCancel={() => onSelect(undefined)}>
      <div class="tools">
        {slider('From', fromMs, (ms) => ({ fromMs: Math.min(ms, toMs), toMs }))}
        {slider('To', toMs, (ms) => ({ fromMs, toMs: Math.max(ms, fromMs) }))}
      </div>
    </ClassChoice>
  );
}

/** Asks only for what is new, and joins it to what it has. */
function useSignal(path: string): { signal?: SignalReport; problem?: string } {
  const [state, setState] = useState<{ signal?: SignalReport; problem?: string }>({});
  useEffect(() => {
    let signal: SignalReport | undefined;
    return repeat(async (isCurrent) => {
      const news = await get<SignalReport>(`${path}?after=${signal?.cursor ?? 0}`).catch((error: Error) => error);
      if (!isCurrent()) return;
      if (news instanceof Error) return setState({ signal, problem: news.message });
      const pieces = [...(news.clock === signal?.clock ? signal.pieces : []), ...news.pieces].slice(-KEPT.pieces);
      signal = { ...news, pieces: pieces.filter(({ toMs }) => toMs >= pieces[pieces.length - 1].toMs - KEPT.ms) };
      setState({ signal });
    }, POLL_MS);
  }, [path]);
  return state;
}
