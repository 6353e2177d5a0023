import { defineConfig } from 'vitest/config';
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

export default defineConfig({
  test: {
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
