#include "whittle_levels.h"

#include "whittle_float.h"

#define LEVEL_MAX 2047
#define COORDINATE_MAX 32767

// A packed gain is the exponent and two bits of the fraction of its float32, counted from those of 256.
#define GAIN_DROPPED_BITS 21
#define GAIN_ORIGIN 540
#define GAIN_CODES 1020u
// A packed offset counts steps of this many levels.
#define OFFSET_STEP 64

// Rounds half away from zero and clips. Reading the bits spares a chip without an FPU five calls into its library.
static int16_t level_of(float scaled) {
  const uint32_t size = whittle_float_size(scaled);
  if (whittle_float_is_missing(scaled) || size < whittle_float_size(0.5f)) return 0;
  int32_t level = LEVEL_MAX;
  if (size < whittle_float_size(LEVEL_MAX)) {
    const uint32_t significand = (size & WHITTLE_FLOAT_FRACTION) + WHITTLE_FLOAT_FRACTION + 1;
    const uint32_t point = WHITTLE_FLOAT_BIAS + WHITTLE_FLOAT_FRACTION_BITS - (size >> WHITTLE_FLOAT_FRACTION_BITS);
    const uint32_t halves = significand >> (point - 1);
    level = (int32_t)((halves + 1) / 2);
  }
  return (int16_t)(whittle_float_bits(scaled) & WHITTLE_FLOAT_SIGN ? -level : level);
}

void whittle_levels_quantise(const float *values, const uint8_t *offsets, const uint8_t *gains, size_t count,
                             int16_t *levels) {
  for (size_t at = 0; at < count; at++) {
    const float centred = values[at] - whittle_float_at(offsets, at);
    levels[at] = level_of(centred * whittle_float_at(gains, at));
  }
}

static int32_t next_signed(const uint8_t **at) {
  const uint32_t zigzag = whittle_varint_next(at);
  return zigzag & 1 ? -(int32_t)(zigzag >> 1) - 1 : (int32_t)(zigzag >> 1);
}

// Gives false for a gain that is negative or not finite, and for an offset that is not finite.
static bool next_scaling(const uint8_t **at, float *offset, float *gain) {
  const uint32_t code = (uint32_t)(next_signed(at) + GAIN_ORIGIN);
  const int32_t steps = next_signed(at);
  *gain = whittle_float_from_bits(code << GAIN_DROPPED_BITS);
  *offset = code == 0 ? 0 : OFFSET_STEP * (float)steps / *gain;
  return code < GAIN_CODES && whittle_float_size(*offset) < WHITTLE_FLOAT_INFINITY;
}

bool whittle_levels_check(const uint8_t *scaling, size_t count) {
  float offset;
  float gain;
  while (count > 0 && next_scaling(&scaling, &offset, &gain)) count--;
  return count == 0;
}

void whittle_levels_unpack(const float *values, const uint8_t *scaling, size_t count, int16_t *levels) {
  for (size_t at = 0; at < count; at++) {
    float offset;
    float gain;
    next_scaling(&scaling, &offset, &gain);
    levels[at] = level_of((values[at] - offset) * gain);
  }
}

uint64_t whittle_levels_short_distance(const int16_t *point, const int8_t *target, size_t count, unsigned shift) {
  uint64_t distance = 0;
  for (size_t at = 0; at < count; at++) {
    const uint32_t difference = (uint32_t)(point[at] - target[at] * (INT32_C(1) << shift));
    distance += difference * difference;
  }
  return distance;
}

// The sum is at most 8,192 × 128 × 2,047, which is below 2³¹.
static int32_t dot(const int16_t *levels, const int8_t *weights, size_t count) {
  // Counting down saves a Cortex-M0 one instruction in eight, in the loop where it spends the most.
  int32_t sum = 0;
  size_t at = count - 1;
  do sum += (int32_t)weights[at] * levels[at];
  while (at-- > 0);
  return sum;
}

// The product has up to 39 bits. It is formed as 256 × high + low, since a Cortex-M0 multiplies only in 32.
static int16_t rescale(int32_t sum, uint8_t scale, uint8_t shift) {
  const uint32_t size = (uint32_t)(sum < 0 ? -sum : sum);
  const uint32_t low = (size & 0xff) * scale;
  const uint32_t high = (size >> 8) * scale + (low >> 8);
  uint32_t scaled = COORDINATE_MAX;
  // `high` has 31 bits, so shifting by 1 and then by up to 31 more covers the format's 40.
  if (shift > 8) scaled = high >> 1 >> (shift - 9);
  else if (high <= COORDINATE_MAX) scaled = (high << 8 | (low & 0xff)) >> shift;
  const int32_t clipped = scaled < COORDINATE_MAX ? (int32_t)scaled : COORDINATE_MAX;
  return (int16_t)(sum < 0 ? -clipped : clipped);
}

int16_t whittle_levels_project(const int16_t *levels, const int8_t *weights, size_t count, uint8_t scale,
                               uint8_t shift) {
  return rescale(dot(levels, weights, count), scale, shift);
}

uint64_t whittle_levels_distance(const int16_t *point, const uint8_t *target, size_t count) {
  uint64_t distance = 0;
  for (size_t at = 0; at < count; at++) {
    // A difference is within ±65,535, so its square is exact in unsigned 32-bit arithmetic, whatever its sign.
    const uint32_t difference = (uint32_t)((int32_t)point[at] - (int16_t)whittle_uint16_at(target, at));
    distance += difference * difference;
  }
  return distance;
}
