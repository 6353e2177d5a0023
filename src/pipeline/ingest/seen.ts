/** A set of integers that mostly come in order: a range, less its holes. Plain data. */
export interface Seen {
  lowest: number;
  highest: number;
  count: number;
  /** Inclusive, in order. Past the limit the earliest are forgotten, and count as seen in `has` alone. */
  holes: [first: number, last: number][];
}

const HOLES_MAX = 64;

export function createSeen(first: number): Seen {
  return { lowest: first, highest: first, count: 1, holes: [] };
}

export function has(seen: Seen | null, value: number): boolean {
  return seen !== null && value >= seen.lowest && value <= seen.highest && holeOf(seen, value) < 0;
}

/** Takes a value that it does not have. */
export function add(seen: Seen, value: number): void {
  const { lowest, highest, holes } = seen;
  if (value > highest + 1) holes.push([highest + 1, value - 1]);
  else if (value < lowest - 1) holes.unshift([value + 1, lowest - 1]);
  else if (value > lowest && value < highest) {
    const at = holeOf(seen, value);
    const halves: Seen['holes'] = [
      [holes[at][0], value - 1],
      [value + 1, holes[at][1]],
    ];
    holes.splice(at, 1, ...halves.filter(([first, last]) => first <= last));
  }
  if (holes.length > HOLES_MAX) holes.shift();
  seen.lowest = Math.min(lowest, value);
  seen.highest = Math.max(highest, value);
  seen.count++;
}

/** How many values between the lowest and the highest it lacks. */
export function missingFrom({ lowest, highest, count }: Pick<Seen, 'lowest' | 'highest' | 'count'>): number {
  return highest - lowest + 1 - count;
}

function holeOf({ holes, highest }: Seen, value: number): number {
  return value === highest ? -1 : holes.findLastIndex(([first, last]) => first <= value && value <= last);
}
