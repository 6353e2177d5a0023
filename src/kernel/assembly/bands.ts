// The kernel keeps each Ω as bands of up to six rows. A band holds the first block of each of its rows, then the second,
// and so on. One pass then serves all its rows through one pointer, and their sums do not wait for each other.
import { BLOCK, FLOAT, plusProduct, total } from './vectors';

export const BAND_ROWS: usize = 6;

/** In place, from rows that lie end to end into a band, or back. `scratch` is room for a copy. */
export function packBand(band: usize, rows: usize, size: usize, back: bool, scratch: usize): void {
  memory.copy(scratch, band, rows * size);
  for (let row: usize = 0; row < rows; row++) {
    for (let at: usize = 0; at < size; at += BLOCK) {
      const plain = row * size + at;
      const interleaved = at * rows + row * BLOCK;
      v128.store(band + (back ? plain : interleaved), v128.load(scratch + (back ? interleaved : plain)));
    }
  }
}

/** projection = band·(x − w). It always writes six values. */
export function projectDifference(projection: usize, band: usize, rows: usize, x: usize, w: usize, size: usize): void {
  let sum0 = f32x4.splat(0);
  let sum1 = sum0;
  let sum2 = sum0;
  let sum3 = sum0;
  let sum4 = sum0;
  let sum5 = sum0;
  const end = x + size;
  do {
    const difference = f32x4.sub(v128.load(x), v128.load(w));
    sum0 = plusProduct(sum0, difference, v128.load(band));
    if (rows > 1) sum1 = plusProduct(sum1, difference, v128.load(band, BLOCK));
    if (rows > 2) sum2 = plusProduct(sum2, difference, v128.load(band, 2 * BLOCK));
    if (rows > 3) sum3 = plusProduct(sum3, difference, v128.load(band, 3 * BLOCK));
    if (rows > 4) sum4 = plusProduct(sum4, difference, v128.load(band, 4 * BLOCK));
    if (rows > 5) sum5 = plusProduct(sum5, difference, v128.load(band, 5 * BLOCK));
    band += rows * BLOCK;
    w += BLOCK;
    x += BLOCK;
  } while (x < end);
  store<f32>(projection, total(sum0));
  store<f32>(projection, total(sum1), FLOAT);
  store<f32>(projection, total(sum2), 2 * FLOAT);
  store<f32>(projection, total(sum3), 3 * FLOAT);
  store<f32>(projection, total(sum4), 4 * FLOAT);
  store<f32>(projection, total(sum5), 5 * FLOAT);
}

/** Adds bandᵀ·projection to `target`, which the first band overwrites. Gives the squared length of the result. */
export function addPull(target: usize, band: usize, rows: usize, projection: usize, size: usize, isFirst: bool): f32 {
  const weight0 = v128.load32_splat(projection);
  const weight1 = v128.load32_splat(projection, FLOAT);
  const weight2 = v128.load32_splat(projection, 2 * FLOAT);
  const weight3 = v128.load32_splat(projection, 3 * FLOAT);
  const weight4 = v128.load32_splat(projection, 4 * FLOAT);
  const weight5 = v128.load32_splat(projection, 5 * FLOAT);
  let squares = f32x4.splat(0);
  const end = target + size;
  do {
    let pull = f32x4.mul(weight0, v128.load(band));
    if (!isFirst) pull = f32x4.add(v128.load(target), pull);
    if (rows > 1) pull = plusProduct(pull, weight1, v128.load(band, BLOCK));
    if (rows > 2) pull = plusProduct(pull, weight2, v128.load(band, 2 * BLOCK));
    if (rows > 3) pull = plusProduct(pull, weight3, v128.load(band, 3 * BLOCK));
    if (rows > 4) pull = plusProduct(pull, weight4, v128.load(band, 4 * BLOCK));
    if (rows > 5) pull = plusProduct(pull, weight5, v128.load(band, 5 * BLOCK));
    v128.store(target, pull);
    squares = plusProduct(squares, pull, pull);
    band += rows * BLOCK;
    target += BLOCK;
  } while (target < end);
  return total(squares);
}

/** band += factor·projection·vectorᵀ */
export function addOuter(band: usize, rows: usize, factor: f32, projection: usize, vector: usize, size: usize): void {
  const weight0 = f32x4.splat(factor * load<f32>(projection));
  const weight1 = f32x4.splat(factor * load<f32>(projection, FLOAT));
  const weight2 = f32x4.splat(factor * load<f32>(projection, 2 * FLOAT));
  const weight3 = f32x4.splat(factor * load<f32>(projection, 3 * FLOAT));
  const weight4 = f32x4.splat(factor * load<f32>(projection, 4 * FLOAT));
  const weight5 = f32x4.splat(factor * load<f32>(projection, 5 * FLOAT));
  const end = vector + size;
  do {
    const values = v128.load(vector);
    v128.store(band, plusProduct(v128.load(band), weight0, values));
    if (rows > 1) v128.store(band, plusProduct(v128.load(band, BLOCK), weight1, values), BLOCK);
    if (rows > 2) v128.store(band, plusProduct(v128.load(band, 2 * BLOCK), weight2, values), 2 * BLOCK);
    if (rows > 3) v128.store(band, plusProduct(v128.load(band, 3 * BLOCK), weight3, values), 3 * BLOCK);
    if (rows > 4) v128.store(band, plusProduct(v128.load(band, 4 * BLOCK), weight4, values), 4 * BLOCK);
    if (rows > 5) v128.store(band, plusProduct(v128.load(band, 5 * BLOCK), weight5, values), 5 * BLOCK);
    band += rows * BLOCK;
    vector += BLOCK;
  } while (vector < end);
}

/** Adds the squared length of each column to `squares`. */
export function addColumnSquares(squares: usize, band: usize, rows: usize, size: usize): void {
  const end = squares + size;
  do {
    let sum = plusSquare(v128.load(squares), v128.load(band));
    if (rows > 1) sum = plusSquare(sum, v128.load(band, BLOCK));
    if (rows > 2) sum = plusSquare(sum, v128.load(band, 2 * BLOCK));
    if (rows > 3) sum = plusSquare(sum, v128.load(band, 3 * BLOCK));
    if (rows > 4) sum = plusSquare(sum, v128.load(band, 4 * BLOCK));
    if (rows > 5) sum = plusSquare(sum, v128.load(band, 5 * BLOCK));
    v128.store(squares, sum);
    band += rows * BLOCK;
    squares += BLOCK;
  } while (squares < end);
}

export function scaleColumns(band: usize, rows: usize, factors: usize, size: usize): void {
  const end = factors + size;
  do {
    const factor = v128.load(factors);
    v128.store(band, f32x4.mul(v128.load(band), factor));
    if (rows > 1) v128.store(band, f32x4.mul(v128.load(band, BLOCK), factor), BLOCK);
    if (rows > 2) v128.store(band, f32x4.mul(v128.load(band, 2 * BLOCK), factor), 2 * BLOCK);
    if (rows > 3) v128.store(band, f32x4.mul(v128.load(band, 3 * BLOCK), factor), 3 * BLOCK);
    if (rows > 4) v128.store(band, f32x4.mul(v128.load(band, 4 * BLOCK), factor), 4 * BLOCK);
    if (rows > 5) v128.store(band, f32x4.mul(v128.load(band, 5 * BLOCK), factor), 5 * BLOCK);
    band += rows * BLOCK;
    factors += BLOCK;
  } while (factors < end);
}

function plusSquare(sum: v128, values: v128): v128 {
  return plusProduct(sum, values, values);
}
