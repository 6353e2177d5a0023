/** Something wrong with a user's file. The message names the place, the cause and the cure. */
export class RecordingError extends Error {
  override readonly name = 'RecordingError';

  constructor(place: string, problem: string) {
    super(printable(`${place}: ${problem}`));
  }
}

const QUOTED_LENGTH_MAX = 60;
const LISTED_MAX = 8;

/** Spells out the characters that a terminal would obey instead of showing. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function quote(text: string): string {
  return `"${text.length > QUOTED_LENGTH_MAX ? `${text.slice(0, QUOTED_LENGTH_MAX)}…` : text}"`;
}

export function quoteAll(texts: readonly string[]): string {
  const listed = texts.slice(0, LISTED_MAX).map(quote).join(', ');
  return texts.length > LISTED_MAX ? `${listed} and ${texts.length - LISTED_MAX} more` : listed;
}

/** Puts a failure of the system or of a decompressor in the user's terms. */
export function unreadable(path: string, error: unknown): RecordingError {
  if (error instanceof RecordingError) return error;
  const { code = '', message } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT' || code === 'ENOTDIR') return new RecordingError(path, 'no such file. Check the path');
  if (code === 'EACCES') return new RecordingError(path, 'you may not read it. Check its permissions');
  if (code.startsWith('Z_')) return new RecordingError(path, 'it is damaged or cut short. Copy or export it again');
  return new RecordingError(path, message);
}
