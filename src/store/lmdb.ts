// Loads lmdb when it is first needed, so that commands without a database run where its binary does not.
import { createRequire } from 'node:module';
import type { RootDatabase, RootDatabaseOptionsWithPath } from 'lmdb';

type Lmdb = typeof import('lmdb');

let loaded: Lmdb | undefined;

export function openDatabase(options: RootDatabaseOptionsWithPath): RootDatabase {
  return loadLmdb().open(options);
}

export function loadLmdb(): Lmdb {
  try {
    loaded ??= createRequire(import.meta.url)('lmdb') as Lmdb;
    return loaded;
  } catch (cause) {
    throw new Error(explainLoadFailure((cause as Error).message), { cause });
  }
}

export function explainLoadFailure(message: string): string {
  const build = 'build lmdb here with "npm rebuild lmdb --build-from-source", which needs g++, make and Python';
  return /GLIBC_[\d.]+' not found/.test(message)
    ? `the gateway's database, lmdb, needs glibc 2.34, and this system's is older. Upgrade it (Debian and Raspberry Pi OS: to Bookworm), or ${build}`
    : `the gateway's database, lmdb, does not load here (${message.split('\n')[0]}). Install Whittle again on this machine, or ${build}`;
}
