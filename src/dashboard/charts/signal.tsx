import { scaleLinear } from 'd3-scale';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { Axes, Svg } from '../../charts/svg.tsx';
import type { Span } from '../span.ts';
import { boxOf, heightOf, Lanes, type Signal, timeScale } from './lanes.tsx';
import { Responsive } from './responsive.tsx';

interface SignalChartProps {
  signal: Signal;
  shown: Span;
  selection: Span | undefined;
  colourOf(label: string): string;
  onSelect(selection: Span | undefined): void;
}

/** A shorter drag is a click, which drops the selection. */
const DRAG_MIN_PX = 4;

export function SignalChart({ signal, shown, selection, colourOf, onSelect }: SignalChartProps): JSX.Element {
  const anchor = useRef<number | undefined>(undefined);
  const height = heightOf(signal);
  return (
    <Responsive height={height}>
      {({ width }) => {
        const box = boxOf(width, height);
        const x = timeScale(shown, box);
        const seconds = scaleLinear([(shown.fromMs - shown.toMs) / 1000, 0], x.range());

        function drag(event: PointerEvent): void {
          const surface = event.currentTarget as SVGRectElement;
          const at = event.clientX - (surface.ownerSVGElement as Element).getBoundingClientRect().left;
          if (event.type === 'pointerdown') {
            anchor.current = at;
            surface.setPointerCapture(event.pointerId);
          }
          if (anchor.current === undefined) return;
          const [from, to] = [anchor.current, at].sort((a, b) => a - b);
          const isOver = event.type === 'pointerup' || event.type === 'pointercancel';
          onSelect(isOver && to - from < DRAG_MIN_PX ? undefined : { fromMs: x.invert(from), toMs: x.invert(to) });
          if (isOver) anchor.current = undefined;
        }

        return (
          <Svg title="The device's latest samples, one lane for each channel" width={width} height={height}>
            <Axes
              box={box}
              xTicks={seconds
                .ticks(box.right / 110)
                .map((at) => ({ at: seconds(at), text: `${at} s`.replace('-', '−') }))}
            />
            <Lanes signal={signal} shown={shown} selection={selection} box={box} colourOf={colourOf} />
            <rect
              class="surface"
              x={box.left}
              y={box.top}
              width={box.right - box.left}
              height={box.bottom - box.top}
              onPointerDown={drag}
              onPointerMove={drag}
              onPointerUp={drag}
              onPointerCancel={drag}
            />
          </Svg>
        );
      }}
    </Responsive>
  );
}
