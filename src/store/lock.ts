// Node has no file locks, but lmdb has: each reader of a database holds one, which the kernel drops when the process ends.
// So the lock on a folder is a place among the readers of an empty database. It needs no timeout and trusts no process
// id, and it holds between containers that share the folder. On Windows, a file can simply be opened for one process alone.
import { accessSync, closeSync, constants, mkdirSync, openSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { checkRoom } from './failures.ts';
import { openDatabase } from './lmdb.ts';

const DATABASE = 'gateway';
/** lmdb names it after the database. */
export const LOCK_FILE = `${DATABASE}-lock`;

/** libuv's UV_FS_O_EXLOCK, which Node passes on but does not name. */
const WINDOWS_EXCLUSIVE = 0x1000_0000;

type Unlock = () => Promise<void>;

/** The kernel's locks do not keep a process from itself. */
const heldHere = new Set<string>();

/** Makes the folder if need be, and gives the way to let go of it. Throws while someone else has it. */
export async function lockFolder(folder: string): Promise<Unlock> {
  const place = prepare(folder);
  const inUse = new Error(`another gateway is using the state folder ${folder}: stop it, or give this one its own`);
  if (heldHere.has(place)) throw inUse;
  heldHere.add(place);
  try {
    const unlock = process.platform === 'win32' ? lockByOpening(place, inUse) : await lockByReading(place, inUse);
    return () => unlock().then(() => void heldHere.delete(place));
  } catch (error) {
    heldHere.delete(place);
    throw error;
  }
}

function lockByOpening(place: string, inUse: Error): Unlock {
  try {
    const file = openSync(join(place, LOCK_FILE), constants.O_RDWR | constants.O_CREAT | WINDOWS_EXCLUSIVE);
    return async () => closeSync(file);
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'EBUSY' ? inUse : error;
  }
}

async function lockByReading(place: string, inUse: Error): Promise<Unlock> {
  // The database is never read, and one that is not kept cannot be damaged.
  const path = join(place, DATABASE);
  rmSync(path, { force: true });
  const database = openDatabase({ path, noSubdir: true, overlappingSync: false });
  rmSync(path, { force: true });
  try {
    // This throws if a live reader has the same process id, as one in another container may.
    const reading = database.useReadTransaction();
    const unlock = (): Promise<void> => {
      reading.done();
      return database.close();
    };
    if (database.readerList().match(/^\s*\d+ /gm)?.length === 1) return unlock;
    reading.done();
  } catch (cause) {
    inUse.cause = cause;
  }
  await database.close();
  throw inUse;
}

function prepare(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    checkAccess(folder);
    checkAccess(join(folder, LOCK_FILE));
  } catch (error) {
    throw new Error(`cannot open the state folder ${folder}: ${(error as Error).message}`);
  }
  checkRoom(folder);
  return realpathSync(folder);
}

/** lmdb crashes on a file that it may not write. One that is not there yet is fine. */
export function checkAccess(path: string): void {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
}
