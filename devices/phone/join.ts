// How the page comes to be a device: by the code in its address, or by what it kept.
import type { Membership } from '../../src/protocol/pairing.ts';
import { loadState, type StoredState, saveState } from './storage.ts';

export interface Joined {
  stored: StoredState;
  /** Why the code in the address changed nothing. */
  notice?: string;
}

/** Rejects with advice for the user, and only if the phone is not paired at all. */
export async function join(): Promise<Joined> {
  const [code, kept] = [location.hash.slice(1), loadState()];
  if (kept && (!code || code === kept.code)) {
    dropCode();
    return { stored: kept };
  }
  if (!code) throw new Error('Scan the code under “Pair a phone” on the dashboard.');
  try {
    const membership = await redeem(code, kept?.membership);
    const isSame = kept?.membership.device === membership.device;
    const stored: StoredState = { version: 2, buttons: [], ...(isSame && kept), membership, code };
    saveState(stored);
    return { stored };
  } catch (error) {
    if (!kept) throw error;
    return { stored: kept, notice: `${(error as Error).message} This phone keeps its earlier pairing.` };
  }
}

async function redeem(secret: string, earlier: Membership | undefined): Promise<Membership> {
  const member = earlier && { task: earlier.task, device: earlier.device, secret: earlier.secret };
  const silence = (): never => {
    throw new Error('The gateway does not answer. Check that this phone is on its network, and reload.');
  };
  const response = await fetch('pair', { method: 'POST', body: JSON.stringify({ secret, member }) }).catch(silence);
  const answer = await response.json().catch(silence);
  // After any other failure the code is still good for a reload.
  if (response.status < 500) dropCode();
  if (!response.ok) throw new Error(`The gateway says: ${answer.error}.`);
  return answer;
}

function dropCode(): void {
  history.replaceState(null, '', location.pathname);
}
