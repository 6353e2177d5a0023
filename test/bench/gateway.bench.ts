// What one gateway costs and how promptly it answers, beside its own broker as a plain relay. See docs/performance.md.
// --only=PART,PART chooses parts. For a quick look, --rounds=N, --seconds=N and --devices=N set their size, --json sends JSON in
// place of MessagePack, and --profile=FOLDER leaves the gateway's CPU profiles there.
import { existsSync } from 'node:fs';
import { runParts } from './report.ts';

export default async function () {
  if (!existsSync('/proc/self/status')) return console.log('Not measured: this benchmark reads Linux’s /proc.');
  await runParts(new URL('gateway/', import.meta.url));
}
