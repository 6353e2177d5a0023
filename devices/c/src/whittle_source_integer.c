// A channel's integers are its counts. A derived source's are 2⁷ths of a count of its sensor's coarsest axis,
// since rounding them to whole counts would add as much noise as a sensor at rest has.
#include "whittle_source.h"

#if WHITTLE_INTEGER

#include <math.h>

#include "whittle_fixed.h"
#include "whittle_float.h"

#define WEIGHT_ONE 32768
#define WEIGHT_BITS 15
#define DERIVED_BITS 7
// How many samples have their parts on the stack at a time.
#define BLOCK 16

// Each axis's scale as a share of the largest. Gives that largest, or NaN when a sample is missing.
static float compare_scales(const whittle_column_t *columns, const uint8_t *axes, float *shares) {
  uint32_t largest = 0;
  for (size_t axis = 0; axis < WHITTLE_AXES; axis++) {
    shares[axis] = columns[axes[axis]].scale;
    if (whittle_float_size(shares[axis]) > largest) largest = whittle_float_size(shares[axis]);
  }
  if (largest == 0 || largest >= WHITTLE_FLOAT_INFINITY) return NAN;
  for (size_t axis = 0; axis < WHITTLE_AXES; axis++) {
    shares[axis] = whittle_float_bits(shares[axis]) == largest ? 1 : shares[axis] / whittle_float_from_bits(largest);
  }
  return whittle_float_from_bits(largest);
}

static float times_share(float value, float share) {
  return whittle_float_bits(share) == whittle_float_bits(1) ? value : value * share;
}

static float sum_of(const int16_t *counts, size_t count) {
  int32_t sum = 0;
  do sum += counts[--count];
  while (count > 0);
  return (float)sum;
}

// Along the mean of the gravity sensor, or zeros when that mean is zero. Gives false when a sample is missing.
static bool find_up(float *up, const whittle_signal_t *signal, const whittle_column_t *columns) {
  const uint8_t *axes = signal->magnitudes + WHITTLE_AXES * (size_t)signal->gravity;
  if (whittle_float_is_missing(compare_scales(columns, axes, up))) return false;
  for (size_t axis = 0; axis < WHITTLE_AXES; axis++) {
    up[axis] = times_share(sum_of(columns[axes[axis]].counts, signal->window), up[axis]);
  }
  const float square = up[0] * up[0] + up[1] * up[1] + up[2] * up[2];
  const float per_length = square < 1e-30f ? 0 : 1 / sqrtf(square);
  for (size_t axis = 0; axis < WHITTLE_AXES; axis++) up[axis] *= per_length;
  return true;
}

// Rounded weights would leak up to a count of gravity into the part. The bias takes that out as of the first sample.
static void aim(whittle_direction_t *direction, const whittle_source_t *source, const float *along,
                const float *shares) {
  const int16_t first[] = {source->x[0], source->y[0], source->z[0]};
  direction->bias = 0;
  for (size_t axis = 0; axis < WHITTLE_AXES; axis++) {
    const int32_t fine = (int32_t)whittle_float_shift(times_share(along[axis], shares[axis]), 2 * WEIGHT_BITS);
    direction->weights[axis] = (fine + WEIGHT_ONE / 2) >> WEIGHT_BITS;
    direction->bias += (fine - direction->weights[axis] * WEIGHT_ONE) * first[axis] >> WEIGHT_BITS;
  }
}

// Two unit vectors at right angles to `up` and to each other, by the formula of Duff and others (2017).
static void aim_across(whittle_source_t *source, const float *up, const float *shares) {
  const bool is_down = up[2] < 0;
  const float x = is_down ? -up[0] : up[0], y = is_down ? -up[1] : up[1];
  const float a = 1 / (1 + fabsf(up[2]));
  const float ax = a * x, b = -ax * y;
  const float first[] = {1 - ax * x, b, -x};
  const float second[] = {b, 1 - a * y * y, -y};
  aim(&source->directions[0], source, first, shares);
  aim(&source->directions[1], source, second, shares);
}

void whittle_source_open(whittle_source_t *source, const whittle_signal_t *signal, const whittle_column_t *columns,
                         size_t index) {
  source->y = NULL;
  if (index < signal->channel_count) {
    source->x = columns[index].counts;
    source->unit = columns[index].scale;
    return;
  }
  const uint8_t *axes = whittle_source_axes(signal, index, &source->derivation);
  source->x = columns[axes[0]].counts;
  float shares[WHITTLE_AXES], up[WHITTLE_AXES];
  const bool is_aligned = WHITTLE_FORMAT_MAX > 1 && source->derivation != WHITTLE_MAGNITUDE;
  source->unit = compare_scales(columns, axes, shares) * (1.0f / (1 << DERIVED_BITS));
  if (is_aligned && !find_up(up, signal, columns)) source->unit = NAN;
  if (whittle_float_is_missing(source->unit)) return;

  source->y = columns[axes[1]].counts;
  source->z = columns[axes[2]].counts;
  if (is_aligned && source->derivation == WHITTLE_VERTICAL) {
    aim(source->directions, source, up, shares);
  } else if (is_aligned && (up[0] != 0 || up[1] != 0 || up[2] != 0)) {
    aim_across(source, up, shares);
  } else {
    static const float EACH_AXIS[] = {1, 1, 1};
    source->derivation = WHITTLE_MAGNITUDE;
    aim(source->directions, source, EACH_AXIS, shares);
  }
}

// The samples' parts along a direction. The weights are a vector no longer than 2¹⁵, so each is within √3 · 2³⁰.
static void project(const whittle_source_t *source, const whittle_direction_t *direction, size_t first, size_t count,
                    int32_t *parts) {
  const int16_t *x = source->x + first, *y = source->y + first, *z = source->z + first;
  do {
    count--;
    parts[count] = direction->bias + direction->weights[0] * x[count] + direction->weights[1] * y[count] +
                   direction->weights[2] * z[count];
  } while (count > 0);
}

static void weigh(const int16_t *counts, int32_t weight, size_t count, int32_t *parts) {
  while (count-- > 0) parts[count] = weight * counts[count];
}

static void shift_right(int32_t *values, size_t count, int bits) {
  const int32_t *end = values + count;
  do *values >>= bits;
  while (++values < end);
}

// The lengths of the vectors whose parts these are, from the leading 15 bits of the block's largest part.
// Whole counts are fine enough, since even those make a square below 3 · 2³⁰.
static void write_norms(int32_t parts[][BLOCK], size_t part_count, size_t count, int32_t *norms) {
  uint32_t sizes = 0;
  for (size_t part = 0; part < part_count; part++) {
    const int32_t *at = parts[part], *end = at + count;
    do sizes |= whittle_fixed_size(*at);
    while (++at < end);
  }
  const int bits = whittle_bit_length(sizes >> WEIGHT_BITS);
  const int shift = bits < WEIGHT_BITS ? bits : WEIGHT_BITS;
  size_t at = count;
  do {
    at--;
    const uint32_t a = (uint32_t)(parts[0][at] >> shift), b = (uint32_t)(parts[1][at] >> shift);
    const uint32_t c = part_count > 2 ? (uint32_t)(parts[2][at] >> shift) : 0;
    norms[at] = (int32_t)(a * a + b * b + c * c);
  } while (at > 0);
  whittle_fixed_roots(norms, count);
  shift_right(norms, count, WEIGHT_BITS - shift);
}

static bool has_equal_axes(const whittle_source_t *source) {
  const int32_t *weights = source->directions->weights;
  return weights[0] == WEIGHT_ONE && weights[1] == WEIGHT_ONE && weights[2] == WEIGHT_ONE;
}

static void write_magnitudes(const int16_t *x, const int16_t *y, const int16_t *z, size_t count, int32_t *magnitudes) {
  size_t at = count;
  do {
    at--;
    const uint32_t a = (uint32_t)x[at], b = (uint32_t)y[at], c = (uint32_t)z[at];
    magnitudes[at] = (int32_t)(a * a + b * b + c * c);
  } while (at > 0);
  whittle_fixed_roots(magnitudes, count);
}

static void write_lengths(const whittle_source_t *source, size_t first, size_t count, int32_t *values) {
  int32_t parts[WHITTLE_AXES][BLOCK];
  const bool is_magnitude = WHITTLE_FORMAT_MAX == 1 || source->derivation == WHITTLE_MAGNITUDE;
  const size_t part_count = is_magnitude ? WHITTLE_AXES : 2;
  const int16_t *const axes[] = {source->x, source->y, source->z};
  for (size_t done = 0, length; done < count; done += length) {
    length = count - done < BLOCK ? count - done : BLOCK;
    for (size_t part = 0; part < part_count; part++) {
      if (is_magnitude) weigh(axes[part] + first + done, source->directions->weights[part], length, parts[part]);
      else project(source, &source->directions[part], first + done, length, parts[part]);
    }
    write_norms(parts, part_count, length, values + done);
  }
}

void whittle_source_read(const whittle_source_t *source, size_t first, size_t count, int32_t *values) {
  if (!source->y) {
    const int16_t *counts = source->x + first;
    const int32_t *end = values + count;
    do *values++ = *counts++;
    while (values < end);
  } else if (WHITTLE_FORMAT_MAX > 1 && source->derivation == WHITTLE_VERTICAL) {
    project(source, source->directions, first, count, values);
    shift_right(values, count, WEIGHT_BITS - DERIVED_BITS);
  } else if (source->derivation == WHITTLE_MAGNITUDE && has_equal_axes(source)) {
    write_magnitudes(source->x + first, source->y + first, source->z + first, count, values);
  } else {
    write_lengths(source, first, count, values);
  }
}

float whittle_source_at(const whittle_source_t *source, size_t at) {
  int32_t value;
  whittle_source_read(source, at, 1, &value);
  return (float)value * source->unit;
}

#endif
