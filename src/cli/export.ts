import { createPublicKey, verify } from 'node:crypto';
import { mkdir, realpath } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { pythonSources } from '../firmware/python.ts';
import { firmwareSources, PYTHON_FOLDER, RUNTIME_FOLDER } from '../firmware/sources.ts';
import { readPublicKey } from '../gateway/state/keys.ts';
import { signatureOf, signedPart } from '../model/format.ts';
import { readModelFile } from './model-file.ts';
import { saveFiles, warn, writeOutput } from './output.ts';

interface Flags {
  out: string;
  state?: string;
  publicKey?: string;
  integer?: boolean;
  python?: boolean;
}

export const exportCommand: Command = new Command('export')
  .description("write the C runtime, a model and a gateway's public key as sources for a device's first boot")
  .argument('[model]', 'a model file, which --python does not need')
  .requiredOption('--out <folder>', 'where to write them; files of an earlier export are replaced')
  .addOption(new Option('--state <folder>', "take the key from a gateway's state folder").conflicts('publicKey'))
  .option('--public-key <hex-or-file>', 'the key itself, as "whittle key" prints it')
  .addOption(
    new Option('--integer', 'compute features from int16 counts, for a chip without an FPU').conflicts('python'),
  )
  .option('--python', 'write a Python package that binds the runtime')
  .action(exportSources);

async function exportSources(path: string | undefined, flags: Flags): Promise<void> {
  const model = path === undefined ? undefined : await readModelFile(path);
  const publicKey = await findKey(flags);
  if (!model && !flags.python) throw new Error("missing required argument 'model'");
  const sources =
    model && !flags.python
      ? await firmwareSources(model.bytes, publicKey, flags)
      : await pythonSources(model?.bytes, publicKey);
  const files = [...sources].map(([name, content]) => ({ path: join(flags.out, name), content }));
  for (const folder of new Set([flags.out, ...files.map((file) => dirname(file.path))])) await prepareFolder(folder);
  await saveFiles(files);

  if (!publicKey && !flags.python) {
    warn('no public key was given, so this firmware will refuse every update. Add --state or --public-key');
  } else if (publicKey && model && model.release.number > 0 && !isSignedBy(model.bytes, publicKey)) {
    warn(`this key did not sign ${path}. Unless its gateway has a new key, the firmware will refuse every update`);
  }
  const next = flags.python
    ? `Install them with: pip install ${resolve(flags.out)}`
    : 'Include whittle_first_boot.h, and compile every .c file.';
  await writeOutput([`Wrote ${sources.size} files to ${flags.out}. ${next}\n`]);
}

async function findKey({ state, publicKey }: Flags): Promise<Uint8Array | undefined> {
  if (state !== undefined) return readPublicKey({ state });
  return publicKey === undefined ? undefined : readPublicKey({ hexOrFile: publicKey });
}

async function prepareFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true }).catch((error) => {
    throw new Error(
      error.code === 'EEXIST' ? `${folder} is a file. Name a folder` : `cannot make ${folder}: ${error.message}`,
    );
  });
  if (
    (await Promise.all([RUNTIME_FOLDER, PYTHON_FOLDER].map((own) => realpath(own)))).includes(await realpath(folder))
  ) {
    throw new Error(`${folder} is the runtime's own source. Write to another folder`);
  }
}

function isSignedBy(model: Uint8Array, publicKey: Uint8Array): boolean {
  const key = { kty: 'OKP', crv: 'Ed25519', x: Buffer.from(publicKey).toString('base64url') };
  return verify(null, signedPart(model), createPublicKey({ key, format: 'jwk' }), signatureOf(model));
}
