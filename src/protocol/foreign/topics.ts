import crc32 from 'crc-32';
import matches from 'mqtt-match';
import { isName } from '../topics.ts';
import type { Levels, Source } from './source.ts';

const WILDCARD = /^\+(device|field|label)?$/;

/** Whether this is an MQTT filter, but for the names of its `+` levels. A lone `#` would take in Whittle's own topics. */
export function isPattern(pattern: string): boolean {
  const levels = pattern.split('/');
  const isRest = (level: string, at: number): boolean => level === '#' && at > 0 && at === levels.length - 1;
  return levels.every((level, at) => WILDCARD.test(level) || isRest(level, at) || !/[+#$\p{Cc}]/u.test(level));
}

export function filterOf(pattern: string): string {
  return pattern.replace(/\+\w+/g, '+');
}

/** Whether some topic fits both patterns. */
export function overlap(first: string, second: string): boolean {
  const [a, b] = [first, second].map((pattern) => filterOf(pattern).split('/'));
  for (let at = 0; at < Math.max(a.length, b.length); at++) {
    if (a[at] === '#' || b[at] === '#') return true;
    if (at >= Math.min(a.length, b.length) || (a[at] !== b[at] && a[at] !== '+' && b[at] !== '+')) return false;
  }
  return true;
}

/** The source that a topic belongs to. A `+field` or a `+device` that the source has no use for belongs to none. */
export function findSource(sources: readonly Source[], topic: string): { source: Source; levels: Levels } | undefined {
  for (const source of sources) {
    if (!matches(filterOf(source.topic), topic)) continue;
    const levels = namedLevels(source.topic, topic);
    const { field, device } = levels;
    if (device !== undefined && source.devices?.includes(device) === false) continue;
    if (field === undefined || source.terms.has(field) || field === source.labelField) return { source, levels };
  }
  return undefined;
}

/** Someone else's name for a device, as one that fits a topic level. A checksum keeps apart what had to be cut out. */
export function deviceNameOf(text: string): string {
  const name = text.replaceAll(' ', '_');
  if (isName(name)) return name;
  return `${name.replace(/[^\w.:-]+/g, '_').slice(0, 55)}-${(crc32.str(text) >>> 0).toString(16).padStart(8, '0')}`;
}

/** The topic's levels under the names that the pattern gives them. */
function namedLevels(pattern: string, topic: string): Levels {
  const levels = topic.split('/');
  return Object.fromEntries(
    pattern.split('/').flatMap((level, at) => (/^\+./.test(level) ? [[level.slice(1), levels[at]]] : [])),
  );
}
