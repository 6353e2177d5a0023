// AssemblyScript, compiled to WebAssembly SIMD. It allocates nothing: the caller lends it every address.
// Hot loops test at their end, since V8 otherwise works out their constants again in every turn. No vector is empty.
export { extract } from './bank';
export { factorise, solveBackwards, solveForwards } from './cholesky';
export { arrange, contest, cost, measure, step, train } from './lvq';
export { combine, gather, moments, project, standardise } from './rows';
export { addScatter } from './scatter';
export { accumulateSpreads } from './spreads';
