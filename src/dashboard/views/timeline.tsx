// A day of each device's states and events.
import { scaleLinear } from 'd3-scale';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../charts/numbers.ts';
import { Axes, Svg } from '../../charts/svg.tsx';
import type { DeviceHistory, HistoryReport } from '../../protocol/history.ts';
import { usePolled } from '../api.ts';
import { Responsive } from '../charts/responsive.tsx';
import { timeTicks } from '../charts/time-axis.ts';
import { dateAndTime, duration } from '../format.ts';
import { Empty, Headline, Panel, Swatch } from '../parts/layout.tsx';
import { Pager } from '../parts/pager.tsx';
import type { Scope } from '../scope.ts';
import type { Span } from '../span.ts';

const POLL_MS = 3000;
const PAGE = 10;
const HEIGHT = 56;
const MARK_PX = 2;

export function TimelineView({ scope }: { scope: Scope }): JSX.Element {
  const [{ daysAgo, offset }, setPlace] = useState({ daysAgo: 0, offset: 0 });
  const day = { fromMs: midnight(daysAgo), toMs: midnight(daysAgo - 1) };
  const { data, problem } = usePolled<HistoryReport>(
    `${scope.taskPath}/history?from=${day.fromMs}&to=${day.toMs}`,
    POLL_MS,
  );
  const devices =
    data?.devices.filter(({ seconds, counts }) => Object.keys({ ...seconds, ...counts }).length > 0) ?? [];
  const step = (days: number, title: string): JSX.Element => (
    <button
      type="button"
      disabled={daysAgo + days < 0}
      onClick={() => setPlace({ daysAgo: daysAgo + days, offset: 0 })}
    >
      {title}
    </button>
  );
  return (
    <>
      <Headline
        question="What happened?"
        answer={data ? `${counted(devices.length, 'device')} had events or states` : '…'}
      />
      <div class="panels">
        <Panel
          title={new Date(day.fromMs).toLocaleDateString(undefined, { dateStyle: 'full' })}
          tools={
            <>
              {step(1, 'Day before')}
              {step(-1, 'Day after')}
            </>
          }
        >
          {devices.slice(offset, offset + PAGE).map((history) => (
            <Day key={history.device} history={history} day={day} scope={scope} />
          ))}
          {devices.length === 0 && (
            <Empty>
              {problem ??
                (data
                  ? 'No event and no state on this day. A task needs "events" or "states" to have any.'
                  : 'Loading…')}
            </Empty>
          )}
          <Pager
            offset={offset}
            size={PAGE}
            total={devices.length}
            onTurn={(next) => setPlace({ daysAgo, offset: next })}
          />
        </Panel>
      </div>
    </>
  );
}

function Day({ history, day, scope: { colourOf } }: { history: DeviceHistory; day: Span; scope: Scope }): JSX.Element {
  const { device, seconds, counts, visits, entries, unlisted, keptFrom } = history;
  const events = entries.filter(({ kind }) => kind === 'event').map(({ label, at }) => ({ label, from: at, to: at }));
  const totals = [
    ...Object.entries(seconds).map(([label, length]) => [label, duration(1000 * length)]),
    ...Object.entries(counts).map(([label, count]) => [label, counted(count, 'time')]),
  ];
  return (
    <section aria-label={device}>
      <h3>
        <bdi>{device}</bdi>
      </h3>
      <Responsive height={HEIGHT}>
        {({ width, height }) => {
          const box = { left: 28, right: width - 28, top: 2, bottom: height - 24 };
          const x = scaleLinear([day.fromMs, day.toMs], [box.left, box.right]);
          return (
            <Svg title={`The day of ${device}`} width={width} height={height}>
              <Axes box={box} xTicks={timeTicks(day, box)} />
              {[...visits, ...events].map(({ label, from, to }) => (
                <rect
                  key={`${from} ${label}`}
                  x={x(from)}
                  y={box.top}
                  width={Math.max(MARK_PX, x(to) - x(from))}
                  height={box.bottom - box.top}
                  style={{ fill: colourOf(label) }}
                >
                  <title>{`${label}, ${dateAndTime(from)}`}</title>
                </rect>
              ))}
            </Svg>
          );
        }}
      </Responsive>
      <ul class="legend">
        {totals.map(([label, total]) => (
          <li key={label}>
            <Swatch colour={colourOf(label)}>
              {label}: {total}
            </Swatch>
          </li>
        ))}
      </ul>
      {unlisted > 0 && <p class="note">The earliest {unlisted} are counted, but not drawn.</p>}
      {keptFrom !== undefined && <p class="note">What came before {dateAndTime(keptFrom)} was dropped.</p>}
    </section>
  );
}

/** By the browser's calendar, so a day may have 23 or 25 hours. */
function midnight(daysAgo: number): number {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo).getTime();
}
