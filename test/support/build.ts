import { execFileSync } from 'node:child_process';

/** So that `npx vitest` never tests a stale build. */
export default function setup(): void {
  execFileSync(process.execPath, ['build.mjs'], { stdio: 'inherit' });
}
