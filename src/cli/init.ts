import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { STARTER_CONFIG } from './init/starter.ts';
import { systemdUnit } from './init/systemd.ts';
import { saveNewFiles, writeLines, writeOutput } from './output.ts';

const DEFAULT_FILE = 'whittle.yaml';

export const initCommand: Command = new Command('init')
  .description('write a commented configuration to start from')
  .argument('[file]', 'where to write it', DEFAULT_FILE)
  .option('--systemd', 'write nothing, and print a systemd unit that serves that file')
  .action(async (file: string, { systemd }: { systemd?: boolean }) => {
    if (systemd) {
      const command = [process.execPath, createRequire(import.meta.url).resolve('#command')];
      return writeOutput([systemdUnit(command, resolve(file))]);
    }
    await saveNewFiles([{ path: file, content: STARTER_CONFIG }], 'name another file');
    const flag = file === DEFAULT_FILE ? '' : ` --config ${file}`;
    await writeLines([`Wrote ${file}. Describe your sensors in it, then run "whittle serve${flag}".`]);
  });
