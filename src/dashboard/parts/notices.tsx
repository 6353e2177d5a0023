// What came of the operator's latest action.
import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { sentence } from '../format.ts';

export interface Notice {
  text: string;
  /** A caution is about an action that was carried out, but did not do what it was meant to. */
  tone?: 'caution' | 'failure';
}

const SHOWN = { leastMs: 6000, letterMs: 80 };

let show: (notice: Notice) => void = () => {};

export function announce(notice: Notice | string): void {
  show(typeof notice === 'string' ? { text: notice } : notice);
}

/** Waits for an action, and says how it went: as `success`, or else in its own words. Resolves with whether all went well. */
export async function act(action: Promise<Notice>): Promise<boolean>;
export async function act(action: Promise<unknown>, success: string): Promise<boolean>;
export async function act(action: Promise<unknown>, success?: string): Promise<boolean> {
  const notice = await action.then(
    (own): Notice => (success === undefined ? (own as Notice) : { text: success }),
    ({ message }: Error): Notice => ({ text: sentence(message), tone: 'failure' }),
  );
  show(notice);
  return notice.tone === undefined;
}

export function Notices(): JSX.Element {
  const [notice, setNotice] = useState<Notice | undefined>(undefined);
  show = setNotice;
  useEffect(() => {
    const shownMs = Math.max(SHOWN.leastMs, SHOWN.letterMs * (notice?.text.length ?? 0));
    const timer = setTimeout(() => setNotice(undefined), shownMs);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div class="notices" role="status">
      {notice && <p class={notice.tone}>{notice.text}</p>}
    </div>
  );
}
