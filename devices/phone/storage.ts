// What the phone keeps between visits: who it is, its model, its buttons and its last recording.
import type { Membership } from '../../src/protocol/pairing.ts';
import type { Span } from '../js/index.ts';
import type { ClassButton } from './buttons.ts';

/** One hold of a button. */
export interface Recording extends Span {
  label: string;
}

export interface StoredState {
  version: 2;
  membership: Membership;
  /** The secret of the link that paired it, which is spent. */
  code?: string;
  /** Base64. */
  model?: string;
  buttons: ClassButton[];
  /** The one that can be undone. */
  recording?: Recording;
}

interface StoredStateV1 extends Pick<StoredState, 'membership' | 'model'> {
  version: 1;
  /** Seconds labelled here, by class. */
  taught: [label: string, seconds: number][];
}

const KEY = 'whittle-phone';

export function saveState(stored: StoredState): void {
  try {
    localStorage.setItem(KEY, JSON.stringify(stored));
  } catch {
    // Without storage the page works until it is closed.
  }
}

export function loadState(): StoredState | undefined {
  try {
    const stored: StoredState | StoredStateV1 | null = JSON.parse(localStorage.getItem(KEY) ?? 'null');
    if (stored?.version === 1) return migrate(stored);
    return stored?.version === 2 ? stored : undefined;
  } catch {
    return undefined;
  }
}

function migrate({ membership, model, taught }: StoredStateV1): StoredState {
  const buttons = taught.map(
    ([label, seconds]): ClassButton => ({ label, examples: 0, stage: seconds > 0 ? 'taught' : 'named' }),
  );
  return { version: 2, membership, model, buttons };
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

export function fromBase64(text: string): Uint8Array {
  return Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
}
