export function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${text.endsWith('.') ? '' : '.'}`;
}

export function ago(atMs: number): string {
  const seconds = Math.max(0, Math.round((Date.now() - atMs) / 1000));
  if (seconds < 5) return 'just now';
  if (seconds < 90) return `${seconds} s ago`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min ago`;
  return seconds < 48 * 3600 ? `${Math.round(seconds / 3600)} h ago` : `${Math.round(seconds / 86_400)} days ago`;
}

export function duration(ms: number): string {
  if (ms < 90_000) return `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 1))} s`;
  if (ms < 90 * 60_000) return `${Number((ms / 60_000).toFixed(1))} min`;
  return `${Number((ms / 3_600_000).toFixed(1))} h`;
}

/** In the megabytes of the configuration. */
export function size(bytes: number): string {
  if (bytes < 2 ** 10) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 2 ** 10)} kB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

export function dateAndTime(atMs: number): string {
  return new Date(atMs).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });
}

/** A device's clock counts either from 1970 or from its own start. */
export function isDate(deviceMs: number): boolean {
  return deviceMs > 1e12;
}

/** By the device's own calendar if it has one, since samples can arrive long after they were taken. */
export function beganAt({ fromMs, atMs }: { fromMs: number; atMs: number }): number {
  return isDate(fromMs) ? fromMs : atMs;
}

export function deviceTime(ms: number): string {
  return isDate(ms) ? new Date(ms).toLocaleTimeString(undefined, { hour12: false }) : `${(ms / 1000).toFixed(1)} s`;
}
