import { createPublicKey, verify } from 'node:crypto';
import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { firmwareSources, RUNTIME_FOLDER } from '../firmware/sources.ts';
import { readPublicKey } from '../gateway/state/keys.ts';
import { signatureOf, signedPart } from '../model/format.ts';
import { readModelFile } from './model-file.ts';
import { saveFiles, warn, writeOutput } from './output.ts';

interface Flags {
  out: string;
  state?: string;
  publicKey?: string;
}

export const exportCommand: Command = new Command('export')
  .description("write the C runtime, a model and a gateway's public key as sources for a device's first boot")
  .argument('<model>', 'a model file')
  .requiredOption('--out <folder>', 'where to write them; files of an earlier export are replaced')
  .addOption(new Option('--state <folder>', "take the key from a gateway's state folder").conflicts('publicKey'))
  .option('--public-key <hex-or-file>', 'the key itself, as "whittle key" prints it')
  .action(async (path: string, flags: Flags) => {
    const { bytes, release } = await readModelFile(path);
    const publicKey = await findKey(flags);
    const sources = await firmwareSources(bytes, publicKey);
    await prepareFolder(flags.out);
    await saveFiles([...sources].map(([name, content]) => ({ path: join(flags.out, name), content })));

    if (!publicKey) {
      warn('no public key was given, so this firmware will refuse every update. Add --state or --public-key');
    } else if (release.number > 0 && !isSignedBy(bytes, publicKey)) {
      warn(`this key did not sign ${path}. Unless its gateway has a new key, the firmware will refuse every update`);
    }
    await writeOutput([
      `Wrote ${sources.size} files to ${flags.out}. Include whittle_first_boot.h, and compile every .c file.\n`,
    ]);
  });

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
  if ((await realpath(folder)) === (await realpath(RUNTIME_FOLDER))) {
    throw new Error(`${folder} is the runtime's own source. Write to another folder`);
  }
}

function isSignedBy(model: Uint8Array, publicKey: Uint8Array): boolean {
  const key = { kty: 'OKP', crv: 'Ed25519', x: Buffer.from(publicKey).toString('base64url') };
  return verify(null, signedPart(model), createPublicKey({ key, format: 'jwk' }), signatureOf(model));
}
