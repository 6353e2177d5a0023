import type { SizeFinding, SizeJob } from '../../evaluate/assess.ts';
import { newestOf, recordOf } from '../../fleet/releases.ts';
import { heldExamples } from '../../learn/hold-out.ts';
import type { Profile } from '../../pipeline/plan.ts';
import { budgetOf, chosenSize, resized } from '../../pipeline/release/budgets.ts';
import type { ReleaseManager } from '../../pipeline/release/manager.ts';
import { modelOf } from '../../pipeline/running.ts';
import type { SizesReport } from '../../protocol/api.ts';

type Sweep = Omit<SizesReport, 'budget'>;

const LADDER = [1, 2, 4, 6, 8, 12, 16, 24, 32, 64];

/** Measures, when asked, what each profile's release would score at other sizes. None of it is stored. */
export class Sizes {
  readonly #manager: ReleaseManager;
  readonly #trySize: (job: SizeJob) => Promise<SizeFinding>;
  readonly #sweeps = new Map<string, Sweep>();

  constructor(manager: ReleaseManager, trySize: (job: SizeJob) => Promise<SizeFinding>) {
    this.#manager = manager;
    this.#trySize = trySize;
  }

  report(profile: Profile): SizesReport {
    const budget = budgetOf(this.#manager, profile);
    return {
      budget: {
        features: budget.features,
        maxBytes: budget.maxBytes,
        chosen: chosenSize(this.#manager, profile) !== undefined,
      },
      ...(this.#sweeps.get(profile.name) ?? {
        measuring: false,
        learned: null,
        validated: true,
        sizes: [],
        problem: null,
      }),
    };
  }

  /** Starts a sweep unless one is running. Its sizes appear one by one. */
  measure(profile: Profile): void {
    if (this.#sweeps.get(profile.name)?.measuring) return;
    const sweep: Sweep = {
      measuring: true,
      learned: this.#manager.inputs.trainer.learned,
      validated: true,
      sizes: [],
      problem: null,
    };
    this.#sweeps.set(profile.name, sweep);
    this.#fill(sweep, profile)
      .catch(({ message }: Error) => Object.assign(sweep, { problem: message }))
      .finally(() => Object.assign(sweep, { measuring: false }));
  }

  async #fill(sweep: Sweep, profile: Profile): Promise<void> {
    const budget = budgetOf(this.#manager, profile);
    const {
      plan,
      releases,
      inputs: { trainer },
    } = this.#manager;
    const { space, seed } = plan;
    const [learner, heldOut] = [trainer.learner.snapshot(), heldExamples(trainer.holdOut)];
    const newest = newestOf(recordOf(releases, profile.name));
    const released = newest ? modelOf(newest).classes : [];
    const envelope = { task: plan.name, audience: profile.name, number: releases.lastNumber };
    for (const features of new Set(LADDER.map((count) => Math.min(count, space.names.length)))) {
      const found = await this.#trySize({
        learner,
        heldOut,
        space,
        seed,
        released,
        admitted: releases.admitted,
        envelope,
        budget: resized(budget, { features }),
      });
      if ('problem' in found) sweep.problem = sweep.sizes.length === 0 ? found.problem : null;
      // Where the profile's bytes or channels hold a model back, several budgets give the same one.
      else if (sweep.sizes.every((size) => size.features < found.features)) {
        const { validated, ...size } = found;
        Object.assign(sweep, { sizes: [...sweep.sizes, size], validated, problem: null });
      }
    }
  }
}
