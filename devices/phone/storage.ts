// What the phone keeps between visits: who it is, its model, and the classes that it has named.
import type { Membership } from '../../src/protocol/pairing.ts';

export interface StoredState {
  version: 1;
  membership: Membership;
  /** Base64. */
  model?: string;
  /** Seconds labelled here, by class. */
  taught: [label: string, seconds: number][];
}

const KEY = 'whittle-phone';

/** Trades the secret in the address for a membership, or else gives what was kept. Rejects with advice for the user. */
export async function join(): Promise<StoredState> {
  const secret = location.hash.slice(1);
  if (!secret) return loadState() ?? Promise.reject(new Error('Scan the code under “Pair a phone” on the dashboard.'));
  const response = await fetch('pair', { method: 'POST', body: JSON.stringify({ secret }) }).catch(() => {
    throw new Error('The gateway does not answer. Check that this phone is on its network, and reload.');
  });
  const answer = await response.json();
  history.replaceState(null, '', location.pathname);
  if (!response.ok) throw new Error(`Not paired: ${answer.error}.`);
  const stored: StoredState = { version: 1, membership: answer, taught: [] };
  saveState(stored);
  return stored;
}

export function saveState(stored: StoredState): void {
  try {
    localStorage.setItem(KEY, JSON.stringify(stored));
  } catch {
    // Without storage the page works until it is closed.
  }
}

function loadState(): StoredState | undefined {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY) ?? 'null');
    return stored?.version === 1 ? stored : undefined;
  } catch {
    return undefined;
  }
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

export function fromBase64(text: string): Uint8Array {
  return Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
}
