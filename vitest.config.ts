import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { defineConfig, type Plugin } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const SLOW =
  /(gateway\/(hapt|events)|c\/(parity|events)|forward\/boards|cluster\/cluster|test\/package|web\/(dashboard|phone-teaching|recordings)|simulator\/faults|guides\/guides)\.test\.ts$/;

/** A slow file that starts last would leave the other workers idle. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => Number(!SLOW.test(moduleId));
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

/** The one exception spies on an export, which only Vitest's loader allows. */
const TAKES_BUILT = /^test.(?!sources.support\.ts)/;

/**
 * Tests import the source, and get what was built from it. Vitest's own loader reads every imported name through a
 * getter, which makes numerical code several times slower than users have it.
 */
const builtModules: Plugin = {
  name: 'built-modules',
  enforce: 'pre',
  resolveId(source, importer) {
    if (!importer || !source.startsWith('.') || !TAKES_BUILT.test(relative(import.meta.dirname, importer)))
      return undefined;
    const path = relative(import.meta.dirname, resolve(dirname(importer), source));
    const built = join(import.meta.dirname, 'dist', path.replace(/\.tsx?$/, '.js'));
    return /\.tsx?$/.test(source) && existsSync(built) ? built : undefined;
  },
};

export default defineConfig({
  plugins: [builtModules],
  test: {
    globalSetup: ['test/support/build.ts'],
    server: { deps: { external: [/\/dist\//] } },
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // One more than the cores of a small machine, since tests wait on sockets and timers a fifth of the time.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    // Loading and compiling the source again for every file would take a fifth of the run.
    isolate: false,
    restoreMocks: true,
    expect: { requireAssertions: true, poll: { timeout: 60_000, interval: 20 } },
  },
});
