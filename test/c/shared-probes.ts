import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, type TestContext } from 'vitest';
import { needsProgram } from '../support/needs.ts';
import { buildProbe, type Chip, type Probe, programsFor } from './probe.ts';

/** Builds each chip's probe at most once for all the tests of a file. */
export function sharedProbes(limits = '', byChip: Partial<Record<Chip, string>> = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'whittle-test-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const probes: Partial<Record<Chip, Promise<Probe>>> = {};
  return (context: TestContext, chip: Chip = 'host') => {
    for (const program of programsFor(chip)) needsProgram(context, program);
    probes[chip] ??= buildProbe(folder, chip, byChip[chip] ?? limits);
    return probes[chip];
  };
}
