import { scratchWorkspace, vectorBytes } from './workspace.ts';

/** With W = UᵀU, `whiten` is U⁻ᵀx, which has a covariance of 1, and `pullBack` is U⁻¹y: the ω with ω·x = y·whiten(x). */
export interface Whitening {
  whiten(vector: Float32Array): Float32Array;
  pullBack(direction: Float32Array): Float32Array;
}

/** Lends `work` the whitening by W = covariance + ridge·I. Only the upper triangle of the covariance is read. */
export function withWhitening<T>(covariance: Float32Array, ridge: number, work: (whitening: Whitening) => T): T {
  const width = Math.sqrt(covariance.length);
  const size = vectorBytes(width);
  const workspace = scratchWorkspace();
  const { factorise, solveForwards, solveBackwards } = workspace.routines;
  return workspace.scoped(() => {
    const factor = workspace.store(covariance, width);
    const slot = workspace.allocate(width);
    factorise(factor, width, size, ridge);
    const solver =
      (solve: typeof solveForwards) =>
      (vector: Float32Array): Float32Array => {
        workspace.write(slot, vector);
        solve(factor, width, size, slot);
        return workspace.read(slot, width);
      };
    return work({ whiten: solver(solveForwards), pullBack: solver(solveBackwards) });
  });
}
