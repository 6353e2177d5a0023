import type { JSX } from 'preact';
import { figure } from '../../charts/numbers.ts';

interface PagerProps {
  offset: number;
  size: number;
  total: number;
  onTurn(offset: number): void;
}

/** Shows nothing while one page holds everything. */
export function Pager({ offset, size, total, onTurn }: PagerProps): JSX.Element | null {
  if (total <= size && offset === 0) return null;
  return (
    <div class="tools end">
      <span class="note">
        {figure(offset + 1)}–{figure(Math.min(offset + size, total))} of {figure(total)}
      </span>
      <button type="button" disabled={offset === 0} onClick={() => onTurn(offset - size)}>
        Previous
      </button>
      <button type="button" disabled={offset + size >= total} onClick={() => onTurn(offset + size)}>
        Next
      </button>
    </div>
  );
}
