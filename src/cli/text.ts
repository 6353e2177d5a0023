// Lays out text by the columns that it fills, whatever colours or wide letters it holds.
import stringWidth from 'string-width';

/** Plain text, cut with an ellipsis where it is wider. */
export function clip(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  const letters = [...text];
  while (letters.length > 0 && stringWidth(letters.join('')) >= width) letters.pop();
  return `${letters.join('')}…`;
}

export function widest(texts: readonly string[]): number {
  return Math.max(0, ...texts.map((text) => stringWidth(text)));
}

function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
}

/** Plain text at exactly this width. */
export function cell(text: string, width: number): string {
  return pad(clip(text, width), width);
}

export function bar(share: number, width: number): string {
  const halves = Math.round(Math.max(0, Math.min(1, share)) * Math.max(0, width) * 2);
  return pad('━'.repeat(Math.floor(halves / 2)) + '╸'.repeat(halves % 2), width);
}

export function sideBySide(left: string[], right: string[], leftWidth: number): string[] {
  const length = Math.max(left.length, right.length);
  return Array.from({ length }, (_, row) => pad(left[row] ?? '', leftWidth) + (right[row] ?? ''));
}
