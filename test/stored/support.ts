import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TestContext } from 'vitest';
import { runOrThrow } from '../support/c.ts';
import { scratchFolder } from '../support/command.ts';
import { needsProgram, ROOT } from '../support/needs.ts';

export const fixture = (name: string) => join(ROOT, 'test/fixtures', name);

export const readJson = (name: string) => JSON.parse(readFileSync(fixture(name), 'utf8'));

/** A scratch folder with what an archive holds. */
export async function unpack(context: TestContext, name: string, folder = scratchFolder()): Promise<string> {
  await runOrThrow(needsProgram(context, 'tar'), ['-xzmf', fixture(name), '--no-same-owner', '-C', folder]);
  return folder;
}
