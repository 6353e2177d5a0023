// Colours follow the page's custom properties. Their fallbacks serve an SVG file that stands alone.
export const INK = 'var(--ink, #1c1b18)';
export const MUTED = 'var(--muted, #69655c)';
export const RULE = 'var(--rule, #e4e0d6)';
export const PAPER = 'var(--paper, #fff)';

/** Middle tones, which show on light and dark paper alike. */
const HUES = '#12917f #e0782a #5b7fe0 #d4508f #8fa31e #9a68d8 #2fa9d6 #d9483b #c99a12 #87837a'.split(' ');

/** The colour of a series or a class. Past the tenth they repeat. */
export function colourOf(index: number): string {
  return HUES[index % HUES.length];
}
