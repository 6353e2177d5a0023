/** What is known about the classes on one device's clock. */
export interface LabelTrack {
  clock: number;
  /** In order and apart. Spans of one label that touch are merged. */
  spans: Span[];
}

export interface Span {
  label: string;
  /** Inclusive. */
  fromMs: number;
  /** Exclusive. */
  toMs: number;
}

/** The earliest are forgotten first. */
const SPANS_MAX = 1024;
/** Sums of sample periods miss a round time by a hair. */
export const SLACK_MS = 0.01;

export function createLabelTrack(clock: number): LabelTrack {
  return { clock, spans: [] };
}

/** Spans mean nothing on a new clock. A label that holds until the next one goes on holding. */
export function followClock(book: LabelTrack, clock: number): void {
  if (book.clock === clock) return;
  book.clock = clock;
  book.spans = book.spans.filter(({ toMs }) => toMs === Infinity).map((span) => ({ ...span, fromMs: -Infinity }));
}

/** Writes over whatever the span held. Null leaves it unlabelled. */
export function setLabel(book: Pick<LabelTrack, 'spans'>, label: string | null, fromMs: number, toMs: number): void {
  if (fromMs >= toMs) return;
  const { spans } = book;
  const first = spans.findLastIndex((span) => span.toMs < fromMs - SLACK_MS) + 1;
  const end = spans.findLastIndex((span) => span.fromMs <= toMs + SLACK_MS) + 1;
  const touched = spans.slice(first, end);
  const pieces = [
    ...touched.map((span) => ({ ...span, toMs: Math.min(span.toMs, fromMs) })),
    ...(label === null ? [] : [{ label, fromMs, toMs }]),
    ...touched.map((span) => ({ ...span, fromMs: Math.max(span.fromMs, toMs) })),
  ];
  spans.splice(first, touched.length, ...merged(pieces.filter((span) => span.fromMs < span.toMs)));
  spans.splice(0, spans.length - SPANS_MAX);
}

/** Gives the spans of some classes another label, or with null none. */
export function replaceLabels(book: Pick<LabelTrack, 'spans'>, labels: readonly string[], by: string | null): void {
  book.spans = merged(
    book.spans.flatMap((span) => (labels.includes(span.label) ? (by === null ? [] : { ...span, label: by }) : span)),
  );
}

/** The label that holds from one sample to another without a break. */
export function labelCovering(
  { spans }: Pick<LabelTrack, 'spans'>,
  firstMs: number,
  lastMs: number,
): string | undefined {
  const span = spans.findLast(({ fromMs }) => fromMs <= firstMs + SLACK_MS);
  return span && lastMs + SLACK_MS < span.toMs ? span.label : undefined;
}

/** Whether any label holds at some time from the one to the other, both included. */
export function hasLabelWithin({ spans }: LabelTrack, fromMs: number, toMs: number): boolean {
  const span = spans.findLast((each) => each.fromMs <= toMs + SLACK_MS);
  return span !== undefined && span.toMs > fromMs;
}

export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans) {
    const last = result.at(-1);
    if (last?.label === span.label && span.fromMs <= last.toMs + SLACK_MS) last.toMs = Math.max(last.toMs, span.toMs);
    else result.push(span);
  }
  return result;
}
