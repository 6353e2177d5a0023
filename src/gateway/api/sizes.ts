import { type Budget, bytesMaxOf } from '../../compact/budget.ts';
import type { SizeFinding, SizeJob } from '../../evaluate/assess.ts';
import { newestOf, recordOf } from '../../fleet/releases.ts';
import { heldExamples } from '../../learn/hold-out.ts';
import type { Profile } from '../../pipeline/plan.ts';
import { budgetOf, chosenSize, resized } from '../../pipeline/release/budgets.ts';
import { unevaluated } from '../../pipeline/release/candidates.ts';
import type { ReleaseManager } from '../../pipeline/release/manager.ts';
import { modelOf } from '../../pipeline/running.ts';
import type { Task } from '../../pipeline/task.ts';
import { driftStatus } from '../../pipeline/training/drift.ts';
import type { SizesReport } from '../../protocol/api.ts';
import type { Size } from '../../protocol/commands.ts';

type Findings = Omit<SizesReport, 'budget'>;

interface Sweep {
  findings: Findings;
  /** The trainer's progress when it began, and all else that its scores depend on. */
  progress: number;
  circumstances: string;
}

const UNMEASURED: Findings = { measuring: false, learned: null, validated: true, sizes: [], problem: null };
const FEATURE_LADDER = [1, 2, 4, 6, 8, 12, 16, 24, 32, 64];
/** Each size of a mixture gets this share of the bytes that the one above it took. */
const BYTE_LADDER = { share: 0.75, rungsMax: 6 };
/** Sizes are out of date when the examples have grown by this factor. */
const GROWTH_MAX = 1.25;

/** Measures, when asked, what each profile's release would score at other sizes. None of it is stored. */
export class Sizes {
  readonly #manager: ReleaseManager;
  readonly #trainer: Task['trainer'];
  readonly #trySize: (job: SizeJob) => Promise<SizeFinding>;
  readonly #sweeps = new Map<string, Sweep>();

  constructor({ manager, trainer }: Task, trySize: (job: SizeJob) => Promise<SizeFinding>) {
    this.#manager = manager;
    this.#trainer = trainer;
    this.#trySize = trySize;
  }

  report(profile: Profile): SizesReport {
    const manager = this.#manager;
    const { features, maxBytes } = budgetOf(manager, profile);
    const chosen = chosenSize(manager, profile) !== undefined;
    const evaluated = unevaluated(manager, profile) < this.#trainer.progress;
    return {
      budget: { features, maxBytes, chosen, evaluated },
      ...(this.#validSweep(profile)?.findings ?? UNMEASURED),
    };
  }

  /** Starts a sweep unless one is running. Its sizes appear one by one. */
  measure(profile: Profile): void {
    if (this.#validSweep(profile)?.findings.measuring) return;
    const { learned, progress } = this.#trainer;
    const findings: Findings = { ...UNMEASURED, measuring: true, learned };
    this.#sweeps.set(profile.name, { findings, progress, circumstances: this.#circumstancesOf(profile) });
    this.#fill(findings, profile)
      .catch(({ message }: Error) => Object.assign(findings, { problem: message }))
      .finally(() => Object.assign(findings, { measuring: false }));
  }

  #validSweep(profile: Profile): Sweep | undefined {
    const sweep = this.#sweeps.get(profile.name);
    if (!sweep || this.#trainer.progress > GROWTH_MAX * sweep.progress) return undefined;
    return sweep.circumstances === this.#circumstancesOf(profile) ? sweep : undefined;
  }

  #circumstancesOf(profile: Profile): string {
    const { editedAt, classCounts, drift } = this.#trainer;
    const classes = [[...classCounts.keys()], this.#releasedClasses(profile), this.#manager.releases.admitted];
    return JSON.stringify([editedAt, classes, driftStatus(drift).errors.alarms, this.#budgetWith(profile, {})]);
  }

  #releasedClasses({ name }: Profile): string[] {
    const newest = newestOf(recordOf(this.#manager.releases, name));
    return newest ? modelOf(newest).classes : [];
  }

  /** What the gate would work with if an operator chose the size, in place of any that is chosen now. */
  #budgetWith(profile: Profile, size: Size): Budget {
    const { format, personal } = budgetOf(this.#manager, profile);
    return { ...resized(profile.budget, size), format, ...(personal && { personal }) };
  }

  async #fill(findings: Findings, profile: Profile): Promise<void> {
    const { plan, releases } = this.#manager;
    const job: Omit<SizeJob, 'budget'> = {
      learner: this.#trainer.learner.snapshot(),
      heldOut: heldExamples(this.#trainer.holdOut),
      space: plan.space,
      seed: plan.seed,
      released: this.#releasedClasses(profile),
      admitted: releases.admitted,
      envelope: { task: plan.name, audience: profile.name, number: releases.lastNumber },
    };
    const isMixture = job.learner.kind !== 'sparse';
    const ladder = isMixture ? byteLadder(profile.budget) : featureLadder(plan.space.names.length);
    let rung = ladder.next();
    while (!rung.done && this.#validSweep(profile)?.findings === findings) {
      const found = await this.#trySize({ ...job, budget: this.#budgetWith(profile, rung.value) });
      if ('problem' in found) findings.problem = findings.sizes.length === 0 ? found.problem : null;
      // Where the profile's bytes or channels hold a model back, several budgets give the same one.
      else if (isMixture || findings.sizes.every((size) => size.features < found.features)) {
        const { validated, ...measured } = found;
        const size = { ...measured, budget: isMixture ? rung.value : { features: found.features } };
        const sizes = isMixture ? [size, ...findings.sizes] : [...findings.sizes, size];
        Object.assign(findings, { sizes, validated, problem: null });
      }
      rung = ladder.next(found);
    }
  }
}

/** Gives the sizes to try, and is told what came of each. */
type Ladder = Generator<Size, void, SizeFinding>;

function* featureLadder(featureCount: number): Ladder {
  for (const features of new Set(FEATURE_LADDER.map((count) => Math.min(count, featureCount)))) yield { features };
}

/** A mixture compares whole parts of a window, and shrinks by giving up terms, prototypes and dissimilarities. */
function* byteLadder(configured: Budget): Ladder {
  let maxBytes = bytesMaxOf(configured);
  for (let rungs = 0; rungs < BYTE_LADDER.rungsMax; rungs++) {
    const found = yield { maxBytes };
    if ('problem' in found) return;
    maxBytes = Math.floor(BYTE_LADDER.share * found.bytes);
  }
}
