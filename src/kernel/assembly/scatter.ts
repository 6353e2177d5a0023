// Σrrᵀ in 16-bit integers, of which one instruction multiplies and adds eight where it does four floats.
import { BLOCK, FLOAT, plusProduct } from './vectors';

/** As BATCH_ROWS in ../scatter.ts. Two rows share the 32 bits of each lane. */
const PAIRS: usize = 16;
const COLUMN_BYTES: usize = PAIRS * BLOCK;
/** 32 products of this size fit a signed 32-bit sum. */
const STEPS: f32 = 8191;

/** Adds Σrrᵀ of a batch to the upper triangle of `products`. No entry exceeds ±`limit`. `packed` is room for half the batch. */
export function addScatter(products: usize, batch: usize, size: usize, limit: f32, packed: usize): void {
  packPairs(packed, batch, size, STEPS / limit);
  const unit = f32x4.splat((limit / STEPS) * (limit / STEPS));
  for (let down: usize = 0; down < size; down += BLOCK) {
    for (let across = down; across < size; across += BLOCK) {
      addTile(products + (down / FLOAT) * size + across, size, packed + down * PAIRS, packed + across * PAIRS, unit);
    }
  }
}

/** The first block of every pair of rows, then the second, and so on. */
function packPairs(packed: usize, batch: usize, size: usize, scale: f32): void {
  const scales = f32x4.splat(scale);
  for (let pair: usize = 0; pair < PAIRS; pair++) {
    const row = batch + 2 * pair * size;
    for (let at: usize = 0; at < size; at += BLOCK) {
      const even = rounded(f32x4.mul(scales, v128.load(row + at)));
      const odd = rounded(f32x4.mul(scales, v128.load(row + size + at)));
      v128.store(packed + at * PAIRS + pair * BLOCK, v128.shuffle<i16>(even, odd, 0, 8, 2, 10, 4, 12, 6, 14));
    }
  }
}

/** Adding 1.5 · 2²³ leaves the nearest integer in the low 16 bits of each float. */
function rounded(values: v128): v128 {
  return f32x4.add(values, f32x4.splat(12_582_912));
}

/** Four by four entries. */
function addTile(tile: usize, size: usize, down: usize, across: usize, unit: v128): void {
  let first = i32x4.splat(0);
  let second = first;
  let third = first;
  let fourth = first;
  const end = down + COLUMN_BYTES;
  do {
    const values = v128.load(across);
    const next = v128.load(across, BLOCK);
    first = plusPairs(first, values, v128.load32_splat(down), next, v128.load32_splat(down, BLOCK));
    second = plusPairs(second, values, v128.load32_splat(down, 4), next, v128.load32_splat(down, BLOCK + 4));
    third = plusPairs(third, values, v128.load32_splat(down, 8), next, v128.load32_splat(down, BLOCK + 8));
    fourth = plusPairs(fourth, values, v128.load32_splat(down, 12), next, v128.load32_splat(down, BLOCK + 12));
    down += 2 * BLOCK;
    across += 2 * BLOCK;
  } while (down < end);
  addSums(tile, first, unit);
  addSums(tile + size, second, unit);
  addSums(tile + 2 * size, third, unit);
  addSums(tile + 3 * size, fourth, unit);
}

/** sums + a·b + c·d, where each product is that of two pairs. */
function plusPairs(sums: v128, a: v128, b: v128, c: v128, d: v128): v128 {
  return i32x4.add(sums, i32x4.add(i32x4.dot_i16x8_s(a, b), i32x4.dot_i16x8_s(c, d)));
}

function addSums(target: usize, sums: v128, unit: v128): void {
  v128.store(target, plusProduct(v128.load(target), unit, f32x4.convert_i32x4_s(sums)));
}
