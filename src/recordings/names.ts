import { basename } from 'node:path';

const MOTION_SENSOR =
  /^(linear|total)?(acc|acce?l|accelerometer|acceleration|gyro?|gyroscope|gravity|mag|magnetometer|rotation|orientation)(uncalibrated)?$/i;
const UNIT =
  /^(\(.*\)|\[.*\]|-|[mnuµkh]?([sgmVATW]|Hz|Pa)|bar|sec|deg[CF]?|rad|dps|rpm|lx|dB|[Uu]nits?|\S{0,4}[/°%²^]\S{0,5})$/;

/** What is left of a name without the differences that people do not mean: case, spaces and Unicode forms. */
export function fold(name: string): string {
  return name
    .normalize('NFKC')
    .replace(/[\s\p{Cc}\p{Cf}]/gu, '')
    .toLowerCase();
}

/** The name of a column that has none. */
export function positionalName(index: number): string {
  return `f${index + 1}`;
}

/** Names the nameless by their place, and calls the second x "x_2". */
export function distinctNames(header: readonly string[]): string[] {
  const written = header.map((name) => name.normalize('NFC').replace(/\s+/g, ' ').trim());
  const reserved = new Set(written);
  const taken = new Set<string>();
  return written.map((own, index) => {
    const stem = own || positionalName(index);
    let name = stem;
    for (let count = 2; taken.has(name) || (name !== own && reserved.has(name)); count++) name = `${stem}_${count}`;
    taken.add(name);
    return name;
  });
}

/** "loggingTime(ms)" is "logging time ms". */
export function wordsOf(name: string): string {
  return name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
}

/** Gives each label or group the first spelling in which it was met, and undefined for an empty one. */
export function createSpeller(): (text: string) => string | undefined {
  const byText = new Map<string, string>();
  const byKey = new Map<string, string>([['', '']]);
  return (text) => {
    let spelling = byText.get(text);
    if (spelling === undefined) {
      // LIBSVM writes 1 as +1, and pandas as 1.0.
      const key = fold(text).replace(/^\+?(-?\d+)(\.0+)?$/, '$1');
      spelling =
        byKey.get(key) ??
        text
          .normalize('NFC')
          .replace(/[\s\0]+/g, ' ')
          .trim();
      byKey.set(key, spelling);
      byText.set(text, spelling);
    }
    return spelling || undefined;
  };
}

export function isUnit(text: string): boolean {
  return UNIT.test(text.trim());
}

/** A file's name without its folder and its extensions. */
export function stemOf(path: string): string {
  return basename(path).replace(/(\.\w+)?(\.gz)?$/i, '');
}

/** The word for a motion sensor in a name such as "take1_Gyroscope", as it is written there. */
export function sensorWordIn(name: string): string | undefined {
  return name.split(/[^\p{L}]+/u).find((word) => MOTION_SENSOR.test(word));
}
