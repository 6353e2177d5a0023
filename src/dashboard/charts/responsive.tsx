import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

interface ResponsiveProps {
  height: number;
  children(size: { width: number; height: number }): ComponentChildren;
}

/** Draws a chart at the width of its container, so that its text keeps one size. */
export function Responsive({ height, children }: ResponsiveProps): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(contentRect.width));
    observer.observe(container.current as Element);
    return () => observer.disconnect();
  }, []);
  return (
    <div class="plot" ref={container} style={{ height: `${height}px` }}>
      {width > 0 && children({ width, height })}
    </div>
  );
}
