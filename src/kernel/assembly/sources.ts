// The series that are derived from a sensor, in float32 as on a microcontroller. ../../signal/sources.ts is the plain twin.
import { BLOCK, FLOAT, plusProduct } from './vectors';

/** The rows of a sensor's axes, and of what is derived from them. ../bank.ts writes the addresses. */
@unmanaged
export class Sensor {
  x: usize;
  y: usize;
  z: usize;
  magnitude: usize;
  vertical: usize;
  horizontal: usize;
}

export function magnitude(sensor: Sensor, count: usize): void {
  for (let at: usize = 0; at < count * FLOAT; at += BLOCK) {
    v128.store(
      sensor.magnitude + at,
      norm(v128.load(sensor.x + at), v128.load(sensor.y + at), v128.load(sensor.z + at)),
    );
  }
}

/** Fills the sensor's part along the mean of `gravity`, and the norm of the rest. */
export function align(sensor: Sensor, gravity: Sensor, count: usize): void {
  const sumX = sumOf(gravity.x, count);
  const sumY = sumOf(gravity.y, count);
  const sumZ = sumOf(gravity.z, count);
  const length = norm(sumX, sumY, sumZ);
  const isZero = f32x4.eq(length, f32x4.splat(0));
  const ux = v128.andnot(f32x4.div(sumX, length), isZero);
  const uy = v128.andnot(f32x4.div(sumY, length), isZero);
  const uz = v128.andnot(f32x4.div(sumZ, length), isZero);
  for (let at: usize = 0; at < count * FLOAT; at += BLOCK) {
    const x = v128.load(sensor.x + at);
    const y = v128.load(sensor.y + at);
    const z = v128.load(sensor.z + at);
    const along = plusProduct(plusProduct(f32x4.mul(x, ux), y, uy), z, uz);
    v128.store(sensor.vertical + at, along);
    v128.store(sensor.horizontal + at, norm(across(x, along, ux), across(y, along, uy), across(z, along, uz)));
  }
}

/** In every lane. It adds in order, as a microcontroller does. */
function sumOf(row: usize, count: usize): v128 {
  let sum: f32 = 0;
  for (let at: usize = 0; at < count; at++) sum += load<f32>(row + at * FLOAT);
  return f32x4.splat(sum);
}

function across(value: v128, along: v128, direction: v128): v128 {
  return f32x4.sub(value, f32x4.mul(along, direction));
}

function norm(x: v128, y: v128, z: v128): v128 {
  return f32x4.sqrt(plusProduct(plusProduct(f32x4.mul(x, x), y, y), z, z));
}
