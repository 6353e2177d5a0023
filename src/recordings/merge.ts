import { type Plan, type Row, readSheet } from './rows.ts';

interface Cursor {
  batches: AsyncGenerator<Row[]>;
  rows: Row[];
  next: number;
  periodMs: number;
  givesLabels: boolean;
  givesGroups: boolean;
}

/**
 * The rows of all sheets in the order of their times, as if one file held them. A label or a group holds until its
 * sheet's next row, which is how a file of annotations labels the sensors beside it.
 */
export async function* mergeSheets(plan: Plan): AsyncGenerator<Row[]> {
  const all = plan.sheets.map(
    (sheet): Cursor => ({
      batches: readSheet(plan, sheet),
      rows: [],
      next: 0,
      periodMs: plan.clocks.get(sheet)?.stepMs || Number.MAX_VALUE,
      givesLabels: plan.labels.some((field) => field.sheet === sheet),
      givesGroups: plan.groups.some((field) => field.sheet === sheet),
    }),
  );
  // On a tie labels and slow readings go first, so that they cover the samples of their own instant.
  let cursors = all.toSorted((a, b) => Number(b.givesLabels) - Number(a.givesLabels) || b.periodMs - a.periodMs);
  let label = plan.label;
  let group: string | undefined;
  try {
    for (;;) {
      for (const cursor of cursors) await refill(cursor);
      cursors = cursors.filter(hasRows);
      if (cursors.length === 0) return;

      const merged: Row[] = [];
      while (cursors.every(hasRows)) {
        const earliest = cursors.reduce((a, b) => (b.rows[b.next].timeMs < a.rows[a.next].timeMs ? b : a));
        const row = earliest.rows[earliest.next++];
        if (earliest.givesLabels) label = row.label;
        if (earliest.givesGroups) group = row.group;
        merged.push({ ...row, label, group });
      }
      yield merged;
    }
  } finally {
    await Promise.all(all.map(({ batches }) => batches.return(undefined)));
  }
}

function hasRows({ rows, next }: Cursor): boolean {
  return next < rows.length;
}

async function refill(cursor: Cursor): Promise<void> {
  while (!hasRows(cursor)) {
    const { done, value } = await cursor.batches.next();
    if (done) return;
    cursor.rows = value;
    cursor.next = 0;
  }
}
