// A simulated washing machine on a smart plug that reports its power when that changes.
import { createRandom } from './random.ts';

export interface WashCycle {
  /** In the order of time. */
  reports: { timeMs: number; watts: number }[];
  /** They follow each other without a gap, and the last is `done`. */
  spans: { label: 'washing' | 'spinning' | 'done'; fromMs: number; toMs: number }[];
}

const SOAK_SECONDS = 200;
const STANDBY_WATTS = 1.2;
/** The plug looks this often, and reports a change of at least this share or these watts. */
const PLUG = { periodMs: 5000, share: 0.1, watts: 2 };

/** One cycle after another. In a soak the machine draws what it draws when it is done. */
export function* simulateWasher(seed: number, startMs: number): Generator<WashCycle, never> {
  const { uniform } = createRandom(seed, 0);
  const about = (value: number): number => value * (0.8 + 0.4 * uniform());
  let [timeMs, reported] = [startMs, Number.NEGATIVE_INFINITY];
  for (;;) {
    const cycle: WashCycle = { reports: [], spans: [] };
    const draw = (seconds: number, wattsAt: (second: number) => number): void => {
      for (const fromMs = timeMs; timeMs < fromMs + 1000 * seconds; timeMs += PLUG.periodMs) {
        const watts = Math.round(10 * wattsAt((timeMs - fromMs) / 1000)) / 10;
        if (Math.abs(watts - reported) < Math.max(PLUG.watts, PLUG.share * reported)) continue;
        reported = watts;
        cycle.reports.push({ timeMs, watts });
      }
    };
    const end = (label: WashCycle['spans'][number]['label'], fromMs = cycle.spans.at(-1)?.toMs ?? 0): void =>
      void cycle.spans.push({ label, fromMs, toMs: timeMs });
    const tumble = (): void => draw(about(300), (second) => (second % 30 < 20 ? about(130) : about(12)));

    const fromMs = timeMs;
    draw(about(400), () => 1900 + about(100));
    for (let soaks = 2 + Math.floor(2 * uniform()); soaks > 0; soaks--) {
      tumble();
      draw(SOAK_SECONDS, () => STANDBY_WATTS);
    }
    tumble();
    end('washing', fromMs);
    draw(about(420), (second) => about(Math.min(480, 250 + second)));
    end('spinning');
    draw(about(2400), () => STANDBY_WATTS);
    end('done');
    yield cycle;
  }
}
