// A release's score, which is the same number under the same name in every view.
import type { LearningReport, ScorePoint } from '../protocol/api.ts';
import { usePolled } from './api.ts';
import type { Scope } from './scope.ts';

export const SCORE_NAME = 'Mean recall';

/** The latest that was measured while the release was out, or else the gate's. */
export function scoreOf(history: ScorePoint[], release: number | undefined, atGate?: number | null): number | null {
  return history.findLast((point) => point.release === release)?.released ?? atGate ?? null;
}

/** Undefined until it has come, so that no view shows one score and then another. */
export function useHistory({ profilePath }: Scope): ScorePoint[] | undefined {
  return usePolled<LearningReport>(`${profilePath}/learning`).data?.history;
}
