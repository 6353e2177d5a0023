// Cholesky's factorisation A = UᵀU, and the two triangular solves. Only the upper triangle of A is read.
import { addScaled, BLOCK, dot, FLOAT, plusProduct, scale } from './vectors';

/** In place, from A + ridge·I to U. No pivot of that matrix is under `ridge`, unless by rounding. */
export function factorise(matrix: usize, count: usize, size: usize, ridge: f32): void {
  for (let i: usize = 0; i < count; i++) {
    const row = matrix + i * size;
    const from = blockOf(i);
    let k: usize = 0;
    for (; k + 4 <= i; k += 4) subtractFour(row, matrix + k * size, i * FLOAT, from, size);
    for (; k < i; k++) {
      const above = matrix + k * size;
      addScaled(row + from, above + from, -load<f32>(above + i * FLOAT), size - from);
    }
    const root = sqrt(max<f32>(0, load<f32>(row + i * FLOAT)) + ridge);
    scale(row + from, row + from, 1 / root, size - from);
    memory.fill(row + from, 0, i * FLOAT - from);
    store<f32>(row + i * FLOAT, root);
  }
}

/** In place, from b to y with Uᵀy = b. */
export function solveForwards(factor: usize, count: usize, size: usize, vector: usize): void {
  for (let i: usize = 0; i < count; i++) {
    const row = factor + i * size;
    const from = blockOf(i);
    const value = load<f32>(vector + i * FLOAT) / load<f32>(row + i * FLOAT);
    addScaled(vector + from, row + from, -value, size - from);
    store<f32>(vector + i * FLOAT, value);
  }
}

/** In place, from y to x with Ux = y. */
export function solveBackwards(factor: usize, count: usize, size: usize, vector: usize): void {
  for (let i = count; i-- > 0; ) {
    const row = factor + i * size;
    const from = blockOf(i);
    const value = load<f32>(vector + i * FLOAT);
    store<f32>(vector + i * FLOAT, 0);
    store<f32>(vector + i * FLOAT, (value - dot(row + from, vector + from, size - from)) / load<f32>(row + i * FLOAT));
  }
}

/** Where the block that holds an entry starts. */
function blockOf(entry: usize): usize {
  return (entry * FLOAT) & ~(BLOCK - 1);
}

/** Takes four finished rows from a later one, each times its entry at `column`. */
function subtractFour(row: usize, first: usize, column: usize, from: usize, size: usize): void {
  const second = first + size;
  const third = second + size;
  const fourth = third + size;
  const weight0 = v128.load32_splat(first + column);
  const weight1 = v128.load32_splat(second + column);
  const weight2 = v128.load32_splat(third + column);
  const weight3 = v128.load32_splat(fourth + column);
  let at = from;
  do {
    const near = plusProduct(f32x4.mul(weight0, v128.load(first + at)), weight1, v128.load(second + at));
    const far = plusProduct(f32x4.mul(weight2, v128.load(third + at)), weight3, v128.load(fourth + at));
    v128.store(row + at, f32x4.sub(v128.load(row + at), f32x4.add(near, far)));
    at += BLOCK;
  } while (at < size);
}
