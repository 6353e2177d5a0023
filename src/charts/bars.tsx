import type { ComponentChildren, JSX } from 'preact';

export interface Bar {
  name: ComponentChildren;
  value: number;
  text: string;
  colour?: string;
}

interface BarsProps {
  bars: Bar[];
  /** The value that fills a bar, by default the highest here. */
  longest?: number;
}

export function Bars({ bars, longest = Math.max(...bars.map(({ value }) => value)) }: BarsProps): JSX.Element {
  return (
    <ul class="bars">
      {bars.map(({ name, value, text, colour = 'var(--accent)' }, at) => (
        <li key={at} style={{ '--share': value / longest || 0, '--colour': colour }}>
          <span>{name}</span> <b>{text}</b>
        </li>
      ))}
    </ul>
  );
}
