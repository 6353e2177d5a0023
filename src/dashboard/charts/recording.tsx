// Kept samples, to move along and to select from.
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Axes, Svg } from '../../charts/svg.tsx';
import type { RecordingPlot } from '../../protocol/recordings.ts';
import { clamp, lengthOf, type Span } from '../span.ts';
import { boxOf, heightOf, Lanes } from './lanes.tsx';
import { Responsive } from './responsive.tsx';
import { timeOf, timeTicks } from './time-axis.ts';
import { confined, MOVE_KEYS, useZoom } from './zoom.ts';

interface RecordingChartProps {
  plot: RecordingPlot;
  shown: Span;
  selection: Span;
  colourOf(label: string): string;
  onShow(shown: Span): void;
  onSelect(selection: Span): void;
}

const ENDS = { fromMs: 'Start of the selection', toMs: 'End of the selection' };
/** The share of the plot by which a key moves an end of the selection. */
const STEPS: Record<string, number | undefined> = {
  ArrowLeft: -0.01,
  ArrowDown: -0.01,
  ArrowRight: 0.01,
  ArrowUp: 0.01,
  PageDown: -0.1,
  PageUp: 0.1,
};

export function RecordingChart(props: RecordingChartProps): JSX.Element {
  const { plot, shown, selection, colourOf } = props;
  return (
    <Responsive height={heightOf(plot)}>
      {({ width, height }) => {
        const box = boxOf(width, height);
        const [widthPx, heightPx] = [box.right - box.left, box.bottom - box.top];
        return (
          <>
            <Svg title="The kept samples, one lane for each channel" width={width} height={height}>
              <Axes box={box} xTicks={timeTicks(shown, box)} />
              <Lanes signal={plot} shown={shown} selection={selection} box={box} colourOf={colourOf} />
            </Svg>
            <div
              class="overlay"
              style={{ left: `${box.left}px`, top: `${box.top}px`, width: `${widthPx}px`, height: `${heightPx}px` }}
            >
              <Controls {...props} widthPx={widthPx} />
            </div>
          </>
        );
      }}
    </Responsive>
  );
}

function Controls(props: RecordingChartProps & { widthPx: number }): JSX.Element {
  const { plot, shown, selection, widthPx, onShow, onSelect } = props;
  const { extent } = plot;
  const surface = useRef<HTMLDivElement>(null);
  /** The end of the selection that stays while the other is dragged. */
  const anchorMs = useRef<number | undefined>(undefined);
  useZoom(surface, { shown, extent, widthPx, onShow });

  const kept = (ms: number): number => clamp(Math.round(ms), extent.fromMs, extent.toMs);
  function timeAt({ clientX }: PointerEvent): number {
    const share = (clientX - (surface.current as Element).getBoundingClientRect().left) / widthPx;
    return kept(shown.fromMs + clamp(share, 0, 1) * lengthOf(shown));
  }
  function grab(event: PointerEvent, fixedMs: number): void {
    anchorMs.current = fixedMs;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
  }
  function drag(event: PointerEvent): void {
    if (anchorMs.current === undefined) return;
    const [fromMs, toMs] = [anchorMs.current, timeAt(event)].sort((a, b) => a - b);
    if (fromMs < toMs) onSelect({ fromMs, toMs });
  }
  function move(event: KeyboardEvent): void {
    const wanted = MOVE_KEYS[event.key]?.(shown);
    if (!wanted || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    onShow(confined(wanted, extent));
  }
  function step(event: KeyboardEvent, end: keyof Span): void {
    const share = STEPS[event.key];
    if (share === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    const fromMs = clamp(selection[end], shown.fromMs, shown.toMs);
    const moved = { ...selection, [end]: kept(clamp(fromMs + share * lengthOf(shown), shown.fromMs, shown.toMs)) };
    if (lengthOf(moved) > 0) onSelect(moved);
  }

  return (
    <div
      ref={surface}
      class="pannable"
      role="application"
      aria-label="Plot. The arrow keys move it, and plus and minus zoom"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it takes keys of its own, and no role of a widget fits a plot
      tabIndex={0}
      onKeyDown={move}
      onPointerDown={(event) => event.shiftKey && grab(event, timeAt(event))}
      onPointerMove={drag}
      onLostPointerCapture={() => {
        anchorMs.current = undefined;
      }}
    >
      {(['fromMs', 'toMs'] as const).map((end) => {
        const share = (selection[end] - shown.fromMs) / lengthOf(shown);
        return (
          <div
            key={end}
            class={share < 0 || share > 1 ? 'handle beyond' : 'handle'}
            style={{ left: `${100 * clamp(share, 0, 1)}%` }}
            role="slider"
            tabIndex={0}
            aria-label={ENDS[end]}
            aria-valuemin={extent.fromMs}
            aria-valuemax={extent.toMs}
            aria-valuenow={selection[end]}
            aria-valuetext={timeOf(selection[end], 10)}
            onKeyDown={(event) => step(event, end)}
            onPointerDown={(event) => grab(event, end === 'fromMs' ? selection.toMs : selection.fromMs)}
          />
        );
      })}
    </div>
  );
}
