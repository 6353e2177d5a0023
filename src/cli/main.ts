#!/usr/bin/env node
import { Command } from 'commander';
import { NO_MEMORY } from '../kernel/instance.ts';
import { VERSION } from '../version.ts';
import { checkNodeVersion } from './node-version.ts';

const COMMANDS: Record<string, () => Promise<Command>> = {
  demo: async () => (await import('./demo.ts')).demoCommand,
  init: async () => (await import('./init.ts')).initCommand,
  serve: async () => (await import('./serve.ts')).serveCommand,
  cluster: async () => (await import('./cluster.ts')).clusterCommand,
  simulate: async () => (await import('./simulate.ts')).simulateCommand,
  train: async () => (await import('./train.ts')).trainCommand,
  evaluate: async () => (await import('./evaluate.ts')).evaluateCommand,
  replay: async () => (await import('./replay.ts')).replayCommand,
  forward: async () => (await import('./forward.ts')).forwardCommand,
  predict: async () => (await import('./predict.ts')).predictCommand,
  dashboard: async () => (await import('./dashboard.ts')).dashboardCommand,
  status: async () => (await import('./status.ts')).statusCommand,
  reload: async () => (await import('./reload.ts')).reloadCommand,
  releases: async () => (await import('./releases.ts')).releasesCommand,
  recordings: async () => (await import('./recordings.ts')).recordingsCommand,
  history: async () => (await import('./history.ts')).historyCommand,
  label: async () => (await import('./label.ts')).labelCommand,
  classes: async () => (await import('./edits.ts')).classesCommand,
  forget: async () => (await import('./edits.ts')).forgetCommand,
  admit: async () => (await import('./edits.ts')).admitCommand,
  device: async () => (await import('./device.ts')).deviceCommand,
  backup: async () => (await import('./backup.ts')).backupCommand,
  restore: async () => (await import('./backup.ts')).restoreCommand,
  key: async () => (await import('./key.ts')).keyCommand,
  inspect: async () => (await import('./inspect.ts')).inspectCommand,
  export: async () => (await import('./export.ts')).exportCommand,
};

const program = new Command('whittle')
  .description('Learns from live sensor streams, and sends small models to running devices.')
  .version(VERSION);

// Node's own HTTP client is WebAssembly too, and starts where nothing can catch its failure.
process.on('unhandledRejection', (error) => {
  if (!(error instanceof RangeError && error.message.includes('Wasm memory'))) throw error;
  console.error(`whittle: ${NO_MEMORY}`);
  process.exit(1);
});

// Loading only the command that was asked for spares `predict` the start-up of a broker and a database.
const asked = process.argv[2];
const loaders = Object.hasOwn(COMMANDS, asked) ? [COMMANDS[asked]] : Object.values(COMMANDS);

try {
  checkNodeVersion(process.versions.node);
  for (const load of loaders) program.addCommand(await load());
  await program.parseAsync();
} catch (error) {
  console.error(process.env.WHITTLE_DEBUG ? error : `whittle: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
