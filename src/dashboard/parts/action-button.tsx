import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';

interface ActionButtonProps {
  isPrimary?: boolean;
  disabled?: boolean;
  run(): Promise<unknown> | undefined;
  children: ComponentChildren;
}

/** The second click of a double click, which may land on whatever has taken the place of the first one's button. */
export function isRepeatedClick({ detail }: MouseEvent): boolean {
  return detail > 1;
}

/** Acts once for a double click, and not again until its action has ended. */
export function ActionButton({ isPrimary, disabled, run, children }: ActionButtonProps): JSX.Element {
  const [isBusy, setBusy] = useState(false);
  async function press(event: MouseEvent): Promise<void> {
    if (isBusy || isRepeatedClick(event)) return;
    setBusy(true);
    try {
      await run();
    } finally {
      setBusy(false);
    }
  }
  return (
    <button
      type="button"
      class={isPrimary ? 'primary' : undefined}
      disabled={disabled}
      aria-busy={isBusy}
      onClick={press}
    >
      {children}
    </button>
  );
}
