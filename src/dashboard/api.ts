// The gateway's HTTP API, as the page uses it.
import { useEffect, useState } from 'preact/hooks';
import { currentToken, refuseToken } from './session.ts';

export interface Polled<T> {
  /** The latest answer for this path. It stays when a later request fails. */
  data?: T;
  problem?: string;
}

const TIMEOUT_MS = 30_000;
/** An export can hold hundreds of megabytes. */
const DOWNLOAD_TIMEOUT_MS = 3_600_000;
/** Fired after anything that changes the gateway, so that every view asks again at once. */
const ACTED = 'whittle-acted';

/** Rejects with the gateway's error message. */
async function request(path: string, body?: object, timeoutMs = TIMEOUT_MS): Promise<Response> {
  const response = await fetch(`api${path}`, {
    // A header cannot hold every letter, and a token with such a letter is simply a wrong one.
    headers: { authorization: `Bearer ${currentToken()?.replace(/[^ -~]/g, '?')}` },
    signal: AbortSignal.timeout(timeoutMs),
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
  }).catch(() => Promise.reject(new Error('the gateway does not answer')));
  if (response.ok) return response;
  if (response.status === 401) refuseToken();
  const { error } = await response.json().catch(() => ({ error: `the gateway answered ${response.status}` }));
  throw new Error(error);
}

export async function get<T>(path: string): Promise<T> {
  return (await request(path)).json();
}

export async function post<T>(path: string, body: object = {}): Promise<T> {
  const answer = await (await request(path, body)).json();
  dispatchEvent(new Event(ACTED));
  return answer;
}

export async function download(path: string, name: string): Promise<void> {
  const href = URL.createObjectURL(await (await request(path, undefined, DOWNLOAD_TIMEOUT_MS)).blob());
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
}

/** Runs `ask` now, and again after each pause or operator action, while the page is visible. Returns a function that stops it. */
export function repeat(ask: (isCurrent: () => boolean) => Promise<void>, restMs: number): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let round = 0;
  async function run(): Promise<void> {
    const own = ++round;
    clearTimeout(timer);
    if (!document.hidden) await ask(() => own === round);
    if (own === round) timer = setTimeout(run, restMs);
  }
  for (const type of [ACTED, 'visibilitychange']) addEventListener(type, run);
  void run();
  return () => {
    round++;
    clearTimeout(timer);
    for (const type of [ACTED, 'visibilitychange']) removeEventListener(type, run);
  };
}

export function usePolled<T>(path: string, restMs = 1000): Polled<T> {
  const [polled, setPolled] = useState<Polled<T>>({});
  useEffect(
    () =>
      repeat(async (isCurrent) => {
        const news = await get<T>(path).then(
          (data) => ({ data, problem: undefined }),
          ({ message }: Error) => ({ problem: message }),
        );
        if (isCurrent()) setPolled((before) => ({ ...before, ...news }));
      }, restMs),
    [path, restMs],
  );
  return polled;
}
