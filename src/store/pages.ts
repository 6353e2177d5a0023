// Checks the parts of an lmdb file that only a write relies on. Reading every record does not show damage there, and
// lmdb would go on to crash, or to write over records. The layout is that of mdb.c, on 64-bit little-endian machines.
// It is private to lmdb and may change in any version, so package.json pins lmdb exactly.
import { closeSync, openSync, readSync } from 'node:fs';
import { endianness } from 'node:os';

const PAGE = { number: 0, transaction: 8, flags: 18, lower: 20, upper: 22, body: 24 };
const META = { pageBytes: 48, freeTree: 48, mainTree: 96, lastPage: 144, transaction: 152, end: 160 };
const NODE = { flags: 4, keyBytes: 6, key: 8 };
const TREE_ROOT = 40;
const OVERFLOW_PAGES = 16;
const [BRANCH, LEAF, OVERFLOW] = [1, 2, 4];
const [IS_BIG, IS_TREE] = [1, 2];

/** Throws on a flaw. Nobody may write to the file meanwhile. */
export function checkPages(path: string): void {
  if (endianness() !== 'LE' || !process.arch.endsWith('64')) return;
  const file = openSync(path, 'r');
  try {
    new PageWalk(file).run();
  } finally {
    closeSync(file);
  }
}

class PageWalk {
  readonly #file: number;
  readonly #pageBytes: number;
  readonly #meta: Buffer;
  readonly #used = new Set([0, 1]);

  constructor(file: number) {
    this.#file = file;
    const first = this.#read(0, META.end);
    this.#pageBytes = first.readUInt32LE(META.pageBytes);
    const second = this.#read(this.#pageBytes, META.end);
    // Commits take turns at the two, and lmdb goes on from whichever claims to be later. A copy has only the second.
    const [even, odd] = [first, second].map((meta) => numberAt(meta, META.transaction));
    demand(even === 0 || Math.abs(odd - even) === 1, 'its two headers disagree');
    this.#meta = odd > even ? second : first;
  }

  run(): void {
    const freeLists: Buffer[] = [];
    this.#walk(numberAt(this.#meta, META.mainTree + TREE_ROOT));
    this.#walk(numberAt(this.#meta, META.freeTree + TREE_ROOT), freeLists);
    for (const list of freeLists) this.#checkFree(list);
  }

  /** Adds the values under this page to `values`, if it is given. An empty tree has the page −1. */
  #walk(number: number, values?: Buffer[]): void {
    if (number === -1) return;
    const page = this.#claim(number, 1, [BRANCH, LEAF], this.#pageBytes);
    const [lower, upper] = [page.readUInt16LE(PAGE.lower), page.readUInt16LE(PAGE.upper)];
    const offsets = Array.from({ length: lower >> 1 }, (_, index) => page.readUInt16LE(PAGE.body + 2 * index));
    const nodesFrom = Math.min(page.length - PAGE.body, ...offsets);
    demand(lower % 2 === 0 && lower <= upper && upper === nodesFrom, `page ${number} is out of shape`);
    for (const node of offsets.map((offset) => page.subarray(PAGE.body + offset))) {
      if (page.readUInt16LE(PAGE.flags) === BRANCH) this.#walk(node.readUIntLE(0, 6), values);
      else this.#visit(node, values);
    }
  }

  #visit(node: Buffer, values: Buffer[] | undefined): void {
    const [bytes, flags] = [node.readUInt32LE(), node.readUInt16LE(NODE.flags)];
    const data = node.subarray(NODE.key + node.readUInt16LE(NODE.keyBytes));
    if (flags === IS_TREE) this.#walk(numberAt(data, TREE_ROOT));
    else if (flags === IS_BIG) {
      const wanted = PAGE.body + (values ? bytes : 0);
      const pages = this.#claim(numberAt(data, 0), numberAt(data, OVERFLOW_PAGES), [OVERFLOW], wanted);
      values?.push(pages.subarray(PAGE.body));
    } else values?.push(data.subarray(0, bytes));
  }

  /** Marks a run of pages as used, and gives its first bytes. */
  #claim(first: number, count: number, kinds: number[], bytes: number): Buffer {
    this.#checkUnused(first, count, `page ${first} is used twice, or lies outside it`);
    for (let number = first; number < first + count; number++) this.#used.add(number);
    const page = this.#read(first * this.#pageBytes, bytes);
    const age = numberAt(this.#meta, META.transaction) - numberAt(page, PAGE.transaction);
    const isDated = age >= 0 && numberAt(page, PAGE.transaction) >= 0;
    const isItself = numberAt(page, PAGE.number) === first && kinds.includes(page.readUInt16LE(PAGE.flags) & 0xff);
    demand(isDated && isItself, `page ${first} is overwritten`);
    return page;
  }

  /** A count, and then pages. A negative entry is the length of a run that starts at the next, and 0 is a gap. */
  #checkFree(list: Buffer): void {
    const flaw = 'its list of free pages is wrong';
    const count = numberAt(list, 0);
    demand(count >= 0 && 8 * count < list.length, flaw);
    for (let index = 1; index <= count; index++) {
      const entry = numberAt(list, 8 * index);
      if (entry > 0) this.#checkUnused(entry, 1, flaw);
      if (entry < 0) this.#checkUnused(numberAt(list, 8 * ++index), -entry, flaw);
    }
  }

  #checkUnused(first: number, count: number, flaw: string): void {
    demand(first >= 0 && first + count - 1 <= numberAt(this.#meta, META.lastPage), flaw);
    for (let number = first; number < first + count; number++) demand(!this.#used.has(number), flaw);
  }

  #read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    demand(readSync(this.#file, bytes, 0, length, position) === length, 'it is cut short');
    return bytes;
  }
}

function numberAt(bytes: Buffer, offset: number): number {
  return Number(bytes.readBigInt64LE(offset));
}

function demand(holds: boolean, flaw: string): void {
  if (!holds) throw new Error(flaw);
}
