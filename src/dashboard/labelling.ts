// Sending a label, and saying what came of it.
import { counted } from '../charts/numbers.ts';
import type { SignalReport } from '../protocol/api.ts';
import { LABEL_BYTES_MAX } from '../protocol/messages.ts';
import type { LabelOutcome } from '../protocol/recordings.ts';
import { post } from './api.ts';
import { duration } from './format.ts';
import type { Notice } from './parts/notices.tsx';
import type { Scope } from './scope.ts';
import { lengthOf, type Span } from './span.ts';

/** Without a clock, it is on the device's present one. */
type Target = Span & { device: string; clock?: number };

/** The name that was typed. Throws, in words for whoever typed it, when the gateway would refuse it. */
export function classNameOf(typed: FormDataEntryValue | null): string {
  const name = `${typed ?? ''}`.trim();
  if (name === '') throw new Error('type a name for the class');
  if (/[\p{Cc}\p{Cs}]/u.test(name)) throw new Error('a name cannot hold tabs or other control characters');
  if (new TextEncoder().encode(name).length > LABEL_BYTES_MAX) {
    throw new Error(`that name is too long: there is room for ${LABEL_BYTES_MAX} plain letters, and fewer of others`);
  }
  return name;
}

export async function sendLabel({ taskPath }: Scope, target: Target, label: string | null): Promise<LabelOutcome> {
  const { device, clock, fromMs: from, toMs: to } = target;
  if (from >= to) throw new Error('the selection is empty: move its ends apart');
  // A recording's ends are exact, and rounding them outwards would cut into its neighbours.
  const span = clock === undefined ? { from: Math.floor(from), to: Math.ceil(to) } : { from, to, clock };
  return post(`${taskPath}/devices/${encodeURIComponent(device)}/labels`, { label, ...span });
}

/** `before` are the labels that the device had. They help to say why nothing was learned. */
export async function labelSpan(
  scope: Scope,
  target: Target,
  label: string | null,
  before: SignalReport['labels'] = [],
): Promise<Notice> {
  const { added, removed = 0 } = await sendLabel(scope, target, label);
  if (added === undefined) return { text: 'The change is on its way. Classes will show what it adds and removes.' };
  const loss = removed > 0 ? `${counted(removed, 'example')} removed` : 'none removed';
  if (label === null) return { text: `It has no label now: ${removed > 0 ? loss : 'no example was removed'}.` };
  if (added > 0) return { text: `Labelled as ${label}: ${counted(added, 'example')} added, ${loss}.` };
  const text = `No example added, ${loss}. ${whyNoneAdded(scope, target, label, before)}`;
  return { text: removed > 0 ? `${text} The removed ones overlapped it.` : text, tone: 'caution' };
}

function whyNoneAdded({ windowMs }: Scope, span: Span, label: string, before: SignalReport['labels']): string {
  const isSame = before.some(
    (old) => old.label === label && (old.fromMs ?? -Infinity) <= span.fromMs && (old.toMs ?? Infinity) >= span.toMs,
  );
  if (isSame) return `It was ${label} already.`;
  if (windowMs === 0) return 'No vector that is still kept, and new to this class, lies in the selection.';
  return lengthOf(span) < windowMs
    ? `The selection of ${duration(lengthOf(span))} is shorter than a window, which lasts ${duration(windowMs)}.`
    : `No new window of ${duration(windowMs)} lies wholly inside the selection, or its samples are no longer kept.`;
}
