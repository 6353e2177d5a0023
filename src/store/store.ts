import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Key, RootDatabase } from 'lmdb';
import { Backlog } from './backlog.ts';
import { Blocks, type BlockTables } from './blocks.ts';
import { Committer, type Patience } from './committer.ts';
import { explainWriteFailure } from './failures.ts';
import { openDatabase } from './lmdb.ts';
import { Log } from './log.ts';
import { type Change, seal, TABLE_NAMES, Table, type TableName } from './table.ts';

export const DATABASE_FILE = 'whittle.mdb';

/** The version of a state folder: of its tables, and of everything that is kept in them. Format 2 adds recordings. */
export const STATE_FORMAT = 2;

/** Addresses only. lmdb keeps each map that it outgrows, and a page counts as resident once for each map that has read it. */
const MAP_BYTES = process.arch.endsWith('64') ? 2 ** 30 : undefined;

interface Identity {
  format: number;
  /** Names this gateway to outside brokers, so that its sessions there outlive a restart. */
  id: string;
}

/** What a checkpoint holds for one task: values by section and name. */
export interface StateStore {
  get<T>(section: string, name: string): T | undefined;
  list<T>(section: string): T[];
  put(section: string, name: string, value: unknown): void;
  remove(section: string, name: string): void;
  /** Resolves once all that was put is on disk, and can be read. */
  commit(patience?: Patience): Promise<void>;
}

/** A state folder's database: the log, and the checkpoint that the log continues from. */
export class Store<Entry> {
  readonly id: string;
  readonly log: Log<Entry>;
  readonly #root: RootDatabase;
  readonly #committer: Committer;
  readonly #meta: Table<unknown, string>;
  readonly #state: Table<unknown, string[]>;
  readonly #backlog: BlockTables;

  /** `onChange` hears of each change to the checkpoint's state as it is staged, so that a copy can be kept elsewhere. */
  constructor(folder: string, onChange?: (change: Change) => void) {
    this.#root = openFolder(folder);
    this.#committer = new Committer(this.#root, (cause) => explainWriteFailure(folder, cause));
    this.#meta = this.#table('meta');
    const identity = this.#meta.get('identity') as Identity;
    if (identity.format > STATE_FORMAT) {
      void this.#root.close();
      throw new Error(`${folder} has state format ${identity.format}, which needs a newer Whittle`);
    }
    this.id = identity.id;
    this.#state = this.#table('state', onChange);
    this.#backlog = { values: this.#table('backlog', onChange), headings: this.#table('backlog-headings', onChange) };
    this.log = new Log(this.#table('log'), this.#committer, this.checkpointed);
  }

  /** The position in the log that the saved state belongs to. */
  get checkpointed(): number {
    return (this.#meta.get('position') as number | undefined) ?? 0;
  }

  stateOf(task: string): StateStore {
    const state = this.#state;
    return {
      get: <T>(section: string, name: string) => state.get([task, section, name]) as T | undefined,
      // Names are ASCII, so all of them sort before DEL.
      list: <T>(section: string) =>
        Array.from(state.range({ start: [task, section], end: [task, section, '\x7f'] }), ({ value }) => value as T),
      put: (section, name, value) => state.put([task, section, name], value),
      remove: (section, name) => state.remove([task, section, name]),
      commit: (patience) => this.#committer.commit(patience),
    };
  }

  backlog(task: string): Backlog {
    return new Backlog(new Blocks(task, this.#backlog, this.stateOf(task), this.#committer));
  }

  /** Commits, all or nothing: whatever `save` writes, the position that it belongs to, and the log cut to there. */
  async checkpoint(position: number, save: () => void): Promise<void> {
    this.#committer.allOrNothing(save);
    this.#meta.put('position', position);
    // Format 1 opens as it is, and a Whittle that knows only that must not go on without the recordings.
    this.#meta.put('identity', { format: STATE_FORMAT, id: this.id } satisfies Identity);
    this.log.trimThrough(position);
    await this.#committer.commit();
  }

  /** Resolves once all that was put on a state store is on disk. */
  commit(): Promise<void> {
    return this.#committer.commit();
  }

  /** The checkpoint's state, as changes to an empty store. */
  contents(): Change[] {
    return [this.#state, this.#backlog.values, this.#backlog.headings].flatMap((table) => table.contents());
  }

  /** Takes over another store's changes. */
  apply(changes: Change[]): Promise<void> {
    const tables = { state: this.#state, backlog: this.#backlog.values, 'backlog-headings': this.#backlog.headings };
    for (const [name, key, record] of changes) tables[name as keyof typeof tables].write(key as never, record);
    return this.#committer.commit();
  }

  async close(): Promise<void> {
    await this.#committer.settled();
    await this.#root.close();
  }

  #table<Value, K extends Key>(name: TableName, onChange?: (change: Change) => void): Table<Value, K> {
    return new Table(this.#root, name, this.#committer, onChange);
  }
}

function openFolder(folder: string): RootDatabase {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // With overlapping sync a commit would resolve before it is on disk, and an acknowledgement could outlive its message.
    // lmdb's own batches fail with a rejection that nobody can catch.
    const options = { overlappingSync: false, eventTurnBatching: false, mapSize: MAP_BYTES };
    const root = openDatabase({ path: join(folder, DATABASE_FILE), ...options });
    if (root.getKeysCount() === 0) initialise(root);
    return root;
  } catch (error) {
    throw new Error(`cannot open the state folder ${folder}: ${(error as Error).message}`);
  }
}

/** In one transaction, so that a database which lacks a table is known to be damaged. */
function initialise(root: RootDatabase): void {
  const identity: Identity = { format: STATE_FORMAT, id: randomBytes(4).toString('hex') };
  root.transactionSync(() => {
    const [meta] = TABLE_NAMES.map((name) => root.openDB({ name, encoding: 'binary' }));
    meta.putSync('identity', seal('identity', identity));
  });
}
