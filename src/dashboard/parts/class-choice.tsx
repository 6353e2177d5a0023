import type { ComponentChildren, JSX } from 'preact';
import { duration, sentence } from '../format.ts';
import { classNameOf } from '../labelling.ts';
import type { Scope } from '../scope.ts';
import { lengthOf, type Span } from '../span.ts';
import { Swatch } from './layout.tsx';
import { announce } from './notices.tsx';

interface ClassChoiceProps {
  scope: Scope;
  selection: Span;
  onLabel(label: string | null): void;
  onCancel?(): void;
  /** Further actions on the selection. */
  actions?: ComponentChildren;
  /** Ways to change the selection. */
  children?: ComponentChildren;
}

/** Asks what happened in a selection: a known class, a new one, or none. */
export function ClassChoice({ scope, selection, onLabel, onCancel, actions, children }: ClassChoiceProps): JSX.Element {
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    try {
      onLabel(classNameOf(new FormData(event.currentTarget as HTMLFormElement).get('label')));
    } catch (error) {
      announce({ text: sentence((error as Error).message), tone: 'failure' });
    }
  }
  return (
    <form
      class="labeller"
      aria-label="Label the selection"
      noValidate
      onSubmit={submit}
      onKeyDown={({ key }) => key === 'Escape' && onCancel?.()}
    >
      {children}
      <div class="tools">
        <b>These {duration(lengthOf(selection))} are</b>
        {scope.classes.map((name) => (
          <button key={name} type="button" onClick={() => onLabel(name)}>
            <Swatch colour={scope.colourOf(name)}>{name}</Swatch>
          </button>
        ))}
        <span class="joined">
          <input name="label" aria-label="A new class" placeholder="a new class" size={12} required />
          <button type="submit" class="primary">
            Label
          </button>
        </span>
      </div>
      {lengthOf(selection) < scope.windowMs && (
        <p class="note">That is shorter than a window of {duration(scope.windowMs)}, so alone it gives no example.</p>
      )}
      <div class="tools">
        <button type="button" onClick={() => onLabel(null)}>
          Remove its label
        </button>
        {actions}
        {onCancel && (
          <button type="button" class="end" onClick={onCancel}>
            Cancel
          </button>
        )}
      </div>
    </form>
  );
}
