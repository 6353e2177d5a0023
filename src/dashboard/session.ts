// The operator's token. It arrives in the address's fragment, which no server or log sees, and stays in this browser.
import { useLayoutEffect, useState } from 'preact/hooks';

const KEY = 'whittle-token';
const CHANGED = 'whittle-token-changed';

let isRefused = false;

export function currentToken(): string | null {
  return localStorage.getItem(KEY);
}

export function setToken(token: string | null): void {
  if (token === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, token);
  dispatchEvent(new Event(CHANGED));
}

/** Drops a token that the gateway does not take. */
export function refuseToken(): void {
  isRefused = true;
  setToken(null);
}

export function wasTokenRefused(): boolean {
  return isRefused;
}

export function useToken(): string | null {
  const [token, show] = useState(takeToken);
  useLayoutEffect(() => {
    const update = (): void => show(takeToken());
    for (const type of [CHANGED, 'hashchange']) addEventListener(type, update);
    return () => {
      for (const type of [CHANGED, 'hashchange']) removeEventListener(type, update);
    };
  }, []);
  return token;
}

function takeToken(): string | null {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given) {
    localStorage.setItem(KEY, given);
    history.replaceState(null, '', location.pathname);
  }
  return currentToken();
}
