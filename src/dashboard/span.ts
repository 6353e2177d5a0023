/** A part of one device's time. */
export interface Span {
  fromMs: number;
  toMs: number;
}

export function lengthOf({ fromMs, toMs }: Span): number {
  return toMs - fromMs;
}

export function middleOf({ fromMs, toMs }: Span): number {
  return (fromMs + toMs) / 2;
}

export function around(middleMs: number, lengthMs: number): Span {
  return { fromMs: middleMs - lengthMs / 2, toMs: middleMs + lengthMs / 2 };
}

/** The span with the same middle, and `factor` times the length. */
export function scaled(span: Span, factor: number): Span {
  return around(middleOf(span), factor * lengthOf(span));
}

/** Its length is not above 0 when they do not meet. */
export function overlapOf(a: Span, b: Span): Span {
  return { fromMs: Math.max(a.fromMs, b.fromMs), toMs: Math.min(a.toMs, b.toMs) };
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
