// A program: `examiner.js FILE [COPY]` reads every record of a database, may copy it, and prints its findings.
import { rm } from 'node:fs/promises';
import type { Database, Key, RootDatabase } from 'lmdb';
import type { Findings } from './examine.ts';
import { openDatabase } from './lmdb.ts';
import { checkPages } from './pages.ts';
import { isIntact, TABLE_NAMES } from './table.ts';

function examine(root: RootDatabase): Findings {
  const tables = TABLE_NAMES.map((name) => root.openDB<Buffer, Key>({ name, encoding: 'binary' }));
  if (countOf(root) === 0) return { is: 'blank' };
  // Nothing below waits, so it all reads one snapshot, even while a gateway writes.
  for (const [index, name] of TABLE_NAMES.entries()) {
    const flaw = tables[index] ? findFlaw(tables[index]) : 'is missing';
    if (flaw) return { is: 'damaged', cause: `its table "${name}" ${flaw}` };
  }
  return { is: 'sound' };
}

function findFlaw(table: Database<Buffer, Key>): string | undefined {
  let count = 0;
  for (const { key, value } of table.getRange()) {
    if (!isIntact(key, value)) return 'has a record that does not match its checksum';
    // Going through the records in order does not use the keys that lead to them.
    if (!table.doesExist(key)) return 'has a broken index';
    count++;
  }
  return count === countOf(table) ? undefined : 'has lost records';
}

function countOf(table: Pick<Database, 'getStats'>): number {
  return (table.getStats() as { entryCount: number }).entryCount;
}

async function run(path: string, copy: string | undefined): Promise<Findings> {
  try {
    // A database that is being copied may have a gateway writing to it. Its copy is examined in its turn.
    if (copy === undefined) checkPages(path);
    const root = openDatabase({ path, noSubdir: true, readOnly: true });
    const findings = examine(root);
    if (copy === undefined || findings.is !== 'sound') return findings;
    // A compact copy leaves deleted records behind, but lmdb refuses to make one of a database that has leaked a page.
    return await root
      .backup(copy, true)
      .catch(() => rm(copy, { force: true }).then(() => root.backup(copy, false)))
      .then(
        () => findings,
        ({ message }) => ({ is: 'uncopied', cause: message }),
      );
  } catch (error) {
    return { is: 'damaged', cause: (error as Error).message };
  }
}

console.log(JSON.stringify(await run(process.argv[2], process.argv[3])));
