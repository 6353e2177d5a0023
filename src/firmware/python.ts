// The Python package with the C runtime that it binds, as a folder that pip installs.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PYTHON_FOLDER, runtimeSources } from './sources.ts';

const PACKAGE = 'whittle_edge';

/** The content of each file, by its path. */
export async function pythonSources(
  model?: Uint8Array,
  publicKey?: Uint8Array,
): Promise<Map<string, string | Uint8Array>> {
  const modules = (await readdir(join(PYTHON_FOLDER, PACKAGE))).filter((name) => /\.(py|typed)$/.test(name));
  const sources = new Map<string, string | Uint8Array>();
  for (const path of ['pyproject.toml', 'setup.py', 'binding.c', ...modules.map((name) => join(PACKAGE, name))]) {
    sources.set(path, await readFile(join(PYTHON_FOLDER, path)));
  }
  for (const [name, text] of await runtimeSources()) sources.set(join('runtime', name), text);
  if (model) sources.set('first.model', model);
  if (publicKey) sources.set('public-key.txt', `${Buffer.from(publicKey).toString('hex')}\n`);
  return sources;
}
