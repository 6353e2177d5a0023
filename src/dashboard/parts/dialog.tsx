import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { sentence } from '../format.ts';
import { isRepeatedClick } from './action-button.tsx';
import { announce } from './notices.tsx';

interface DialogProps {
  title: string;
  onClose(): void;
  /** Without one, the dialog only closes. `run` resolves with what was done. When it rejects, the dialog stays open with the reason. */
  action?: { name: string; isGrave?: boolean; run(fields: FormData): Promise<string> };
  children: ComponentChildren;
}

/** The browser's own modal dialog, which keeps the focus inside, closes on Escape and gives the focus back. */
export function Dialog({ title, onClose, action, children }: DialogProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const [progress, setProgress] = useState<{ isBusy?: boolean; problem?: string }>({});
  // An ordinary effect waits for the next paint, and keys pressed until then would go to the page behind.
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (!action || progress.isBusy) return;
    setProgress({ isBusy: true });
    try {
      const done = await action.run(new FormData(event.currentTarget as HTMLFormElement));
      dialog.current?.close();
      announce(done);
    } catch (error) {
      setProgress({ problem: (error as Error).message });
    }
  }

  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby={id}>
      <form onSubmit={submit} noValidate>
        <h2 id={id}>{title}</h2>
        {children}
        {progress.problem && (
          <p class="problem" role="alert">
            {sentence(progress.problem)}
          </p>
        )}
        <div class="tools end">
          <button type="button" onClick={() => dialog.current?.close()}>
            {action ? 'Cancel' : 'Close'}
          </button>
          {action && (
            <button
              type="submit"
              class={action.isGrave ? 'grave' : 'primary'}
              aria-busy={progress.isBusy}
              onClick={(event) => isRepeatedClick(event) && event.preventDefault()}
            >
              {action.name}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
