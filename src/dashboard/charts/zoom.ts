// Moving along a device's time by mouse, touch and keyboard.
import { select } from 'd3-selection';
import { type D3ZoomEvent, type ZoomTransform, zoom, zoomIdentity } from 'd3-zoom';
import type { RefObject } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { around, clamp, lengthOf, middleOf, type Span, scaled } from '../span.ts';

interface Viewport {
  shown: Span;
  /** All that there is to see. */
  extent: Span;
  widthPx: number;
  onShow(shown: Span): void;
}

const LENGTH = { leastMs: 1000, dayMs: 86_400_000 };
/** This share of the plot always has the extent in it. */
const IN_SIGHT = 0.1;

export const MOVES = {
  earlier: (shown: Span): Span => around(middleOf(shown) - lengthOf(shown) / 4, lengthOf(shown)),
  later: (shown: Span): Span => around(middleOf(shown) + lengthOf(shown) / 4, lengthOf(shown)),
  closer: (shown: Span): Span => scaled(shown, 1 / 2),
  further: (shown: Span): Span => scaled(shown, 2),
};

export const MOVE_KEYS: Record<string, ((shown: Span) => Span) | undefined> = {
  ArrowLeft: MOVES.earlier,
  ArrowRight: MOVES.later,
  '+': MOVES.closer,
  '=': MOVES.closer,
  '-': MOVES.further,
};

/** The nearest span that may be shown: from a second to a day, or to all of a longer extent. */
export function confined(wanted: Span, extent: Span): Span {
  const lengthMs = clamp(lengthOf(wanted), LENGTH.leastMs, longestOf(extent));
  const slackMs = (1 / 2 - IN_SIGHT) * lengthMs;
  return around(clamp(middleOf(wanted), extent.fromMs - slackMs, extent.toMs + slackMs), lengthMs);
}

function longestOf(extent: Span): number {
  return Math.max(LENGTH.dayMs, 1.25 * lengthOf(extent));
}

/** Makes drags, pinches, double clicks and the wheel on an element change what is shown. A drag with Shift, or of a child, is left alone. */
export function useZoom(surface: RefObject<HTMLElement | null>, viewport: Viewport): void {
  const latest = useRef(viewport);
  latest.current = viewport;
  /** What d3's own transform stands for. */
  const known = useRef<{ shown?: Span; widthPx?: number; isSetting?: boolean }>({});

  const behaviour = useMemo(
    () =>
      zoom<HTMLElement, unknown>()
        .duration(0)
        .touchable(true)
        .filter(isForZoom)
        .constrain((transform) => {
          const { extent, widthPx } = latest.current;
          return transformOf(confined(spanOf(transform, widthPx), extent), widthPx);
        })
        .on('zoom', ({ transform }: D3ZoomEvent<HTMLElement, unknown>) => {
          if (known.current.isSetting) return;
          const { widthPx, onShow } = latest.current;
          const shown = spanOf(transform, widthPx);
          known.current = { shown, widthPx };
          onShow(shown);
        }),
    [],
  );

  useLayoutEffect(() => {
    const element = surface.current as HTMLElement;
    letPageScroll(element);
    select(element).call(behaviour);
  }, []);

  useLayoutEffect(() => {
    const { shown, extent, widthPx } = viewport;
    behaviour.scaleExtent([widthPx / longestOf(extent), widthPx / LENGTH.leastMs]);
    if (known.current.shown === shown && known.current.widthPx === widthPx) return;
    known.current = { isSetting: true };
    behaviour.transform(select(surface.current as HTMLElement), transformOf(shown, widthPx));
    known.current = { shown, widthPx };
  });
}

/** A wheel that merely passes over the plot goes on scrolling the page. A touchpad's pinch comes as a wheel with Ctrl. */
function isForZoom(event: MouseEvent): boolean {
  if (event.type === 'wheel') return event.ctrlKey || (event.currentTarget as Element).matches(':focus-within');
  return event.target === event.currentTarget && !event.button && !(event.type === 'mousedown' && event.shiftKey);
}

/** d3 takes every move of a finger, so one that sets off up or down is kept from it. */
function letPageScroll(element: HTMLElement): void {
  let start: Touch;
  let isUpright: boolean | undefined;
  const begin = ({ touches }: TouchEvent): void => {
    [start, isUpright] = [touches[0], touches.length > 1 ? false : undefined];
  };
  const move = (event: TouchEvent): void => {
    const { clientX, clientY } = event.touches[0];
    isUpright ??= Math.abs(clientY - start.clientY) > Math.abs(clientX - start.clientX);
    if (isUpright) event.stopImmediatePropagation();
  };
  element.addEventListener('touchstart', begin, { passive: true });
  element.addEventListener('touchmove', move, { passive: true });
}

function transformOf(shown: Span, widthPx: number): ZoomTransform {
  return zoomIdentity.scale(widthPx / lengthOf(shown)).translate(-shown.fromMs, 0);
}

function spanOf(transform: ZoomTransform, widthPx: number): Span {
  return { fromMs: transform.invertX(0), toMs: transform.invertX(widthPx) };
}
