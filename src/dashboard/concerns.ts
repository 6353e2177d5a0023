// Which views a warning concerns.
import type { Warning } from '../protocol/status.ts';

export type ViewName = 'learning' | 'model' | 'fleet' | 'teach';

const EVERY_VIEW: ViewName[] = ['learning', 'model', 'fleet', 'teach'];

/** Where a code says more than the fields do. */
const BY_CODE: Record<string, ViewName[]> = {
  'similar-class': EVERY_VIEW,
  'similar-name': EVERY_VIEW,
  'outlier-device': EVERY_VIEW,
  'disputed-labels': EVERY_VIEW,
  // The Teach view has this one beside the recordings.
  'recordings-full': ['fleet'],
};

const BY_FIELD: [field: keyof Warning, views: ViewName[]][] = [
  ['device', ['learning', 'fleet', 'teach']],
  ['class', ['learning', 'model', 'teach']],
  ['profile', ['learning', 'model', 'fleet']],
];

/** One that names nothing is about the whole task. Fleet also tells of the profiles that are not chosen. */
export function concerns(warning: Warning, view: ViewName, profile: string): boolean {
  if ((warning.profile ?? profile) !== profile) return view === 'fleet';
  const named = BY_FIELD.flatMap(([field, views]) => (warning[field] === undefined ? [] : views));
  return (BY_CODE[warning.code] ?? (named.length > 0 ? named : EVERY_VIEW)).includes(view);
}
