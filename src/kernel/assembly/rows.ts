import { addScaled, BLOCK, dot, FLOAT } from './vectors';

/** In place: (value − offset)·gain, clipped to ±limit. NaN becomes 0. */
export function standardise(
  rows: usize,
  rowCount: usize,
  size: usize,
  offsets: usize,
  gains: usize,
  limits: usize,
): void {
  for (let row = rows; row < rows + rowCount * size; row += size) {
    for (let at: usize = 0; at < size; at += BLOCK) {
      const score = f32x4.mul(f32x4.sub(v128.load(row + at), v128.load(offsets + at)), v128.load(gains + at));
      const known = v128.and(score, f32x4.eq(score, score));
      const limit = v128.load(limits + at);
      v128.store(row + at, f32x4.pmax(f32x4.neg(limit), f32x4.pmin(limit, known)));
    }
  }
}

/** Copies the listed columns of every row. */
export function gather(
  target: usize,
  targetSize: usize,
  rows: usize,
  rowCount: usize,
  size: usize,
  columns: usize,
  columnCount: usize,
): void {
  for (let row: usize = 0; row < rowCount; row++) {
    for (let at: usize = 0; at < columnCount * FLOAT; at += FLOAT) {
      store<f32>(target + row * targetSize + at, load<f32>(rows + row * size + load<usize>(columns + at) * FLOAT));
    }
  }
}

/** target = Xv: one value for each row. */
export function project(target: usize, rows: usize, rowCount: usize, size: usize, vector: usize): void {
  for (let row: usize = 0; row < rowCount; row++)
    store<f32>(target + row * FLOAT, dot(rows + row * size, vector, size));
}

/** target += Xᵀu: the rows, each times its weight. */
export function combine(target: usize, rows: usize, rowCount: usize, size: usize, weights: usize): void {
  for (let row: usize = 0; row < rowCount; row++) {
    const weight = load<f32>(weights + row * FLOAT);
    if (weight !== 0) addScaled(target, rows + row * size, weight, size);
  }
}

/** Adds Σx to `sums`, and Σxxᵀ to the upper triangle of `products`. */
export function moments(sums: usize, products: usize, rows: usize, rowCount: usize, size: usize): void {
  const end = rows + rowCount * size;
  for (let row = rows; row < end; row += size) addScaled(sums, row, 1, size);
  // Rows go in batches that stay in the cache while every tile of the matrix reads them.
  for (let batch = rows; batch < end; batch += 32 * size) {
    for (let down: usize = 0; down < size; down += BLOCK) {
      for (let across = down; across < size; across += BLOCK) {
        addTile(products + (down / FLOAT) * size + across, batch, min(batch + 32 * size, end), size, down, across);
      }
    }
  }
}

/** Four by four entries of Σxxᵀ. */
function addTile(tile: usize, rows: usize, end: usize, size: usize, down: usize, across: usize): void {
  let first = v128.load(tile);
  let second = v128.load(tile + size);
  let third = v128.load(tile + 2 * size);
  let fourth = v128.load(tile + 3 * size);
  for (let row = rows; row < end; row += size) {
    const values = v128.load(row + across);
    first = f32x4.add(first, f32x4.mul(values, v128.load32_splat(row + down)));
    second = f32x4.add(second, f32x4.mul(values, v128.load32_splat(row + down, 4)));
    third = f32x4.add(third, f32x4.mul(values, v128.load32_splat(row + down, 8)));
    fourth = f32x4.add(fourth, f32x4.mul(values, v128.load32_splat(row + down, 12)));
  }
  v128.store(tile, first);
  v128.store(tile + size, second);
  v128.store(tile + 2 * size, third);
  v128.store(tile + 3 * size, fourth);
}
