// Tabs share one name and one store, so only one of them may be the device. Without Web Locks, each believes that it is.

/** The newest tab wins, since a scan opens one, and an older one may be frozen out of sight. `lost` tells the older. */
export function claimDevice(lost: () => void): Promise<void> {
  if (!navigator.locks) return Promise.resolve();
  return new Promise((resolve) => {
    const holdForGood = (): Promise<never> => new Promise(() => resolve());
    navigator.locks.request('whittle-device', { steal: true }, holdForGood).catch(({ name }: Error) => {
      // Any other failure is a browser that denies this page its storage, so that tabs share nothing.
      if (name === 'AbortError') lost();
      resolve();
    });
  });
}

/** Runs the work once no other tab is at it, so that of two tabs with one code the second finds the first one's pairing. */
export async function inTurn<T>(work: () => Promise<T>): Promise<T> {
  let outcome: Promise<T> | undefined;
  await navigator.locks?.request('whittle-pairing', () => (outcome ??= work())).catch(() => {});
  return outcome ?? work();
}
