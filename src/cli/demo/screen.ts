import type { DemoState } from './state.ts';
import { render } from './view.ts';

const REDRAW_MS = 125;
/** The alternate screen, with the cursor hidden and no wrapping of long lines; and back. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l';
const LEAVE = '\x1b[?7h\x1b[?25h\x1b[?1049l';
const HOME = '\x1b[H';
const CLEAR_LINE = '\x1b[2K';
const CLEAR_BELOW = '\x1b[J';

/** The view for a terminal, redrawn in place. Gives the function that ends it and leaves the last screen behind. */
export function showScreen(state: DemoState): () => void {
  const { stdout } = process;
  // A terminal that does not know its size says 0.
  const screen = (): string[] => render(state, { columns: stdout.columns || 80, rows: (stdout.rows || 24) - 1 });
  const draw = (): void => {
    if (stdout.writableNeedDrain) return;
    stdout.write(
      `${HOME}${screen()
        .map((line) => `${CLEAR_LINE}${line}\n`)
        .join('')}${CLEAR_BELOW}`,
    );
  };
  const leave = (): void => void stdout.write(LEAVE);

  stdout.write(ENTER);
  // A crash must not leave the terminal without its cursor.
  process.once('exit', leave);
  const timer = setInterval(draw, REDRAW_MS);
  draw();
  return () => {
    clearInterval(timer);
    process.off('exit', leave);
    leave();
    stdout.write(`${screen().join('\n')}\n`);
  };
}
