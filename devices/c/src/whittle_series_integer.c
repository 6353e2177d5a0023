// Each series is shifted until it spans 15 bits, so a faint one is as precise as one that saturates the sensor, and
// neither overflows. Only the few operations that finish a statistic are in floating point.
#include "whittle_series.h"

#if WHITTLE_INTEGER

#include <math.h>

#include "whittle_fixed.h"
#include "whittle_float.h"

#define SPAN_BITS 15
// How many samples of a second source are read at a time.
#define BLOCK 32
// So many values within ±2²⁴ have a sum that fits in 32 bits.
#define SUMMED_MAX 128

// Two products of values within ±2¹⁵ fit in 32 bits. Their sum wraps, and that of their upper halves tells how often.
static int64_t dot(const int32_t *a, const int32_t *b, size_t count) {
  const int32_t odd = count % 2 ? a[count - 1] * b[count - 1] : 0;
  const int32_t *end = a + (count - count % 2);
  if (a == end) return odd;
  uint32_t wrapped = 0;
  int32_t upper = 0;
  do {
    const int32_t pair = a[0] * b[0] + a[1] * b[1];
    wrapped += (uint32_t)pair;
    upper += pair >> 16;
    b += 2;
  } while ((a += 2) < end);
  return (int64_t)upper * 65536 + (wrapped - ((uint32_t)upper << 16)) + odd;
}

// Widens the series' extremes to these values, and gives their sum.
static int32_t survey(whittle_series_t *series, const int32_t *values, size_t count) {
  int32_t lowest = series->lowest, highest = series->highest, sum = 0;
  const int32_t *end = values + count;
  do {
    const int32_t value = *values++;
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
    sum += value;
  } while (values < end);
  series->lowest = lowest;
  series->highest = highest;
  return sum;
}

// Maps values that lie up to 2^(31 − spare) above `lowest` onto 0 to 2¹⁵ − 1, and takes `mean` from them.
static void normalise(int32_t *values, size_t count, int32_t lowest, int spare, int32_t mean) {
  const int32_t *end = values + count;
  do *values = (int32_t)((uint32_t)(*values - lowest) << spare >> (31 - SPAN_BITS)) - mean;
  while (++values < end);
}

static void centre(whittle_series_t *series, int32_t *values, size_t count, float unit) {
  series->lowest = series->highest = *values;
  int64_t sum = 0;
  for (size_t first = 0; first < count; first += SUMMED_MAX) {
    sum += survey(series, values + first, count - first < SUMMED_MAX ? count - first : SUMMED_MAX);
  }
  const int32_t lowest = series->lowest;
  const int bits = whittle_bit_length((uint32_t)(series->highest - lowest));
  const float per_count = 1 / (float)count;
  const float mean_above_lowest = whittle_fixed_to_float(sum - (int64_t)lowest * (int32_t)count, 0) * per_count;
  // Shifting to the right rounds the values down by a half on average, and so must their mean be.
  const int32_t halves = (int32_t)whittle_float_shift(mean_above_lowest, SPAN_BITS + 1 - bits);
  const int32_t mean = (halves + (bits <= SPAN_BITS)) / 2;
  normalise(values, count, lowest, 31 - bits, mean);
  normalise(&series->lowest, 1, lowest, 31 - bits, mean);
  normalise(&series->highest, 1, lowest, 31 - bits, mean);

  series->centred = values;
  series->count = count;
  series->unit = whittle_float_shift(1, bits - SPAN_BITS) * unit;
  series->squares = (uint64_t)dot(values, values, count);
  series->spread = sqrtf(whittle_fixed_to_float((int64_t)series->squares, 0) * per_count);
  series->mean = whittle_fixed_to_float(sum, 0) * per_count * unit;
  series->deviation = series->spread * series->unit;
  series->variance = series->deviation * series->deviation;
  series->flat = series->squares == 0 || series->variance < WHITTLE_FLAT;
}

// Gives what 1 is worth among the values, and turns them over where that would be negative.
static float read_upright(const whittle_source_t *source, size_t first, size_t count, int32_t *values) {
  whittle_source_read(source, first, count, values);
  if (whittle_float_bits(source->unit) & WHITTLE_FLOAT_SIGN) {
    while (count-- > 0) values[count] = -values[count];
  }
  return fabsf(source->unit);
}

void whittle_series_of_samples(whittle_series_t *series, const whittle_source_t *source, size_t count,
                               int32_t *buffer) {
  centre(series, buffer, count, read_upright(source, 0, count, buffer));
}

float whittle_series_of_steps(whittle_series_t *series, const whittle_source_t *source, size_t count, int32_t *buffer) {
  const float unit = read_upright(source, 0, count--, buffer);
  int64_t sizes = 0;
  for (int32_t *at = buffer, *end = buffer + count; at < end; at++) sizes += whittle_fixed_size(*at = at[1] - *at);
  centre(series, buffer, count, unit);
  return whittle_fixed_to_float(sizes, 0) / (float)count * unit;
}

void whittle_series_of_envelope(whittle_series_t *series, const whittle_source_t *source, size_t count,
                                int32_t *buffer) {
  const float unit = read_upright(source, 0, count, buffer);
  for (int32_t *at = buffer + count - 1; at > buffer; at--) *at = (int32_t)whittle_fixed_size(*at - at[-1]);
  buffer[0] = buffer[1];
  centre(series, buffer, count, unit);
}

float whittle_series_peak(const whittle_series_t *series, int sign) {
  return (float)(sign < 0 ? -series->lowest : series->highest) * series->unit;
}

float whittle_series_moment(const whittle_series_t *series, int order) {
  int64_t sum = 0;
  for (const int32_t *at = series->centred, *end = at + series->count; at < end; at++) {
    const int32_t square = (*at * *at + (1 << (SPAN_BITS - 1))) >> SPAN_BITS;
    sum += square * (order == 3 ? *at : square);
  }
  const float spread = series->spread;
  const float divisor = whittle_fixed_to_float((int64_t)series->squares, 0) * (order == 3 ? spread : spread * spread);
  return whittle_fixed_to_float(sum, (order - 2) * SPAN_BITS) / divisor;
}

static int32_t level_above_mean(const whittle_series_t *series) {
  return (int32_t)(WHITTLE_ABOVE_MEAN * series->spread + 0.5f);
}

float whittle_series_zero_crossings(const whittle_series_t *series) {
  const int32_t level = level_above_mean(series);
  uint32_t crossings = 0;
  // The sign bits of two differences from the level differ where the values lie on either side of it.
  for (const int32_t *at = series->centred, *last = at + series->count - 1; at < last; at++) {
    crossings += (uint32_t)((level - at[0]) ^ (level - at[1])) >> 31;
  }
  return (float)crossings / (float)(series->count - 1);
}

float whittle_series_autocorrelation(const whittle_series_t *series, size_t lag) {
  const int64_t products = dot(series->centred, series->centred + lag, series->count - lag);
  return whittle_fixed_to_float(products, 0) / whittle_fixed_to_float((int64_t)series->squares, 0);
}

// Gives a number whose highest bit is that of the largest difference.
static uint32_t subtract(int32_t *values, size_t count, int32_t origin) {
  uint32_t sizes = 0;
  const int32_t *end = values + count;
  do sizes |= whittle_fixed_size(*values -= origin);
  while (++values < end);
  return sizes;
}

static int32_t shift_and_sum(int32_t *values, size_t count, int bits) {
  int32_t sum = 0;
  const int32_t *end = values + count;
  do sum += *values >>= bits;
  while (++values < end);
  return sum;
}

// Σ fall[i] y[i] over a block of y that starts at `first`.
static int64_t dot_with_falls(const whittle_series_t *series, size_t first, const int32_t *block, size_t length) {
  const size_t at_start = first == 0, at_end = first + length == series->count;
  return dot(series->centred + first + at_start - 1, block + at_start, length - at_start) -
         dot(series->centred + first + 1, block, length - at_end);
}

// The other source y is read once, as differences from its first sample. When a block of those passes 14 bits, they and
// the sums so far are shifted. Then n² cov = n Σxy − Σx Σy, and likewise its variance.
float whittle_series_correlation(const whittle_series_t *series, const whittle_source_t *other, bool is_rotation) {
  if (whittle_float_is_missing(other->unit)) return NAN;
  if (series->flat) return 0;
  int32_t block[BLOCK];
  int32_t origin = 0, sum = 0;
  int64_t squares = 0, products = 0;
  int shift = 0;
  for (size_t first = 0, length; first < series->count; first += length) {
    length = series->count - first < BLOCK ? series->count - first : BLOCK;
    read_upright(other, first, length, block);
    if (first == 0) origin = *block;
    const int more = whittle_bit_length(subtract(block, length, origin) >> (SPAN_BITS - 1) >> shift);
    if (more > 0) shift += more, sum >>= more, products >>= more, squares >>= 2 * more;
    sum += shift_and_sum(block, length, shift);
    squares += dot(block, block, length);
    products +=
        is_rotation ? dot_with_falls(series, first, block, length) : dot(series->centred + first, block, length);
  }

  const int32_t count = (int32_t)series->count;
  const int64_t scatter = count * squares - (int64_t)sum * sum;
  if (scatter <= 0) return 0;
  const float total_spread = sqrtf(whittle_fixed_to_float(scatter, 0));
  const float total_deviation = whittle_float_shift(total_spread, shift) * other->unit;
  if (total_deviation * total_deviation < WHITTLE_FLAT * (float)(count * count)) return 0;
  const int32_t own_sum =
      is_rotation ? series->centred[0] - series->centred[count - 1] : shift_and_sum(series->centred, series->count, 0);
  const float covariance = whittle_fixed_to_float(count * products - (int64_t)own_sum * sum, is_rotation ? -1 : 0);
  return covariance / ((float)count * series->spread * total_spread);
}

#if WHITTLE_FORMAT_MAX > 1
float whittle_series_segment(const whittle_series_t *series, size_t first, size_t end) {
  int32_t sum = 0;
  for (size_t at = first; at < end; at++) sum += series->centred[at];
  return (float)sum / (float)(end - first) * series->unit;
}

float whittle_series_abs_deviation(const whittle_series_t *series) {
  uint32_t sum = 0;
  for (const int32_t *at = series->centred, *end = at + series->count; at < end; at++) sum += whittle_fixed_size(*at);
  return (float)sum / ((float)series->count * series->spread);
}

float whittle_series_above_mean(const whittle_series_t *series) {
  const int32_t level = level_above_mean(series);
  size_t above = 0;
  for (const int32_t *at = series->centred, *end = at + series->count; at < end; at++) above += *at > level;
  return (float)above / (float)series->count;
}
#endif

#endif
