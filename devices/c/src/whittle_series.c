#include "whittle_series.h"

#if !WHITTLE_INTEGER

#include <math.h>

#include "whittle_float.h"

#define BLOCK 64

// In blocks, so that the rounding error of a long window stays that of a short one.
float whittle_sum(const float *values, size_t count) {
  float total = 0;
  for (size_t first = 0; first < count; first += BLOCK) {
    const size_t end = count - first < BLOCK ? count : first + BLOCK;
    float block = 0;
    for (size_t at = first; at < end; at++) block += values[at];
    total += block;
  }
  return total;
}

static float dot(const float *a, const float *b, size_t count) {
  float total = 0;
  for (size_t at = 0; at < count; at++) total += a[at] * b[at];
  return total;
}

static void centre(whittle_series_t *series, float *values, size_t count) {
  // Measuring from the first value makes a constant signal exactly zero.
  const float origin = values[0];
  for (size_t at = 0; at < count; at++) values[at] -= origin;
  const float shift = whittle_sum(values, count) / (float)count;
  float squares = 0;
  for (size_t at = 0; at < count; at++) {
    values[at] -= shift;
    squares += values[at] * values[at];
  }
  const float variance = squares / (float)count;
  *series = (whittle_series_t){values, count, origin + shift, variance, sqrtf(variance), variance < WHITTLE_FLAT};
}

void whittle_series_of_samples(whittle_series_t *series, const whittle_source_t *source, size_t count, float *buffer) {
  for (size_t at = 0; at < count; at++) buffer[at] = whittle_source_at(source, at);
  centre(series, buffer, count);
}

// Writes the differences of neighbouring samples, and gives the mean of their sizes. They are taken from the samples
// themselves, because centring would round the even steps of a ramp into noise.
static float write_steps(const whittle_source_t *source, size_t count, float *steps) {
  float total = 0;
  float before = whittle_source_at(source, 0);
  for (size_t at = 0; at < count; at++) {
    const float after = whittle_source_at(source, at + 1);
    steps[at] = after - before;
    total += fabsf(steps[at]);
    before = after;
  }
  return total / (float)count;
}

float whittle_series_of_steps(whittle_series_t *series, const whittle_source_t *source, size_t count, float *buffer) {
  const float mean_size = write_steps(source, count - 1, buffer);
  centre(series, buffer, count - 1);
  return mean_size;
}

void whittle_series_of_envelope(whittle_series_t *series, const whittle_source_t *source, size_t count, float *buffer) {
  write_steps(source, count - 1, buffer + 1);
  buffer[0] = buffer[1];
  for (size_t at = 0; at < count; at++) buffer[at] = fabsf(buffer[at]);
  centre(series, buffer, count);
}

float whittle_series_peak(const whittle_series_t *series, int sign) {
  const uint32_t flip = sign < 0 ? WHITTLE_FLOAT_SIGN : 0;
  uint32_t peak = 0;
  for (size_t at = 0; at < series->count; at++) {
    const uint32_t bits = whittle_float_bits(series->centred[at]) ^ flip;
    if (bits < WHITTLE_FLOAT_SIGN && bits > peak) peak = bits;
  }
  return whittle_float_from_bits(peak);
}

float whittle_series_moment(const whittle_series_t *series, int order) {
  // Dividing comes first, because the fourth power of a large sample is past float32.
  const float per_deviation = 1 / series->deviation;
  float total = 0;
  for (size_t at = 0; at < series->count; at++) {
    const float score = series->centred[at] * per_deviation;
    const float square = score * score;
    total += square * (order == 3 ? score : square);
  }
  return total / (float)series->count;
}

float whittle_series_zero_crossings(const whittle_series_t *series) {
  const float level = WHITTLE_ABOVE_MEAN * series->deviation;
  size_t crossings = 0;
  bool was_above = series->centred[0] > level;
  for (size_t at = 1; at < series->count; at++) {
    const bool above = series->centred[at] > level;
    crossings += above != was_above;
    was_above = above;
  }
  return (float)crossings / (float)(series->count - 1);
}

float whittle_series_autocorrelation(const whittle_series_t *series, size_t lag) {
  return dot(series->centred, series->centred + lag, series->count - lag) / (float)series->count / series->variance;
}

// Half of the centred value before this one less the one after it. Both ends border on zeros.
static float fall(const whittle_series_t *series, size_t at) {
  return ((at > 0 ? series->centred[at - 1] : 0) - (at + 1 < series->count ? series->centred[at + 1] : 0)) / 2;
}

// The other source is read twice, for its mean and then for the rest.
float whittle_series_correlation(const whittle_series_t *series, const whittle_source_t *other, bool is_rotation) {
  const float origin = whittle_source_at(other, 0);
  float total = 0;
  for (size_t at = 1; at < series->count; at++) total += whittle_source_at(other, at) - origin;
  if (whittle_float_is_missing(total)) return NAN;

  const float shift = total / (float)series->count;
  float squares = 0;
  float products = 0;
  for (size_t at = 0; at < series->count; at++) {
    const float centred = whittle_source_at(other, at) - origin - shift;
    squares += centred * centred;
    products += centred * (is_rotation ? fall(series, at) : series->centred[at]);
  }
  const float variance = squares / (float)series->count;
  if (series->flat || variance < WHITTLE_FLAT) return 0;
  return products / (float)series->count / (series->deviation * sqrtf(variance));
}

#if WHITTLE_FORMAT_MAX > 1
float whittle_series_segment(const whittle_series_t *series, size_t first, size_t end) {
  return whittle_sum(series->centred + first, end - first) / (float)(end - first);
}

float whittle_series_abs_deviation(const whittle_series_t *series) {
  float total = 0;
  for (size_t at = 0; at < series->count; at++) total += fabsf(series->centred[at]);
  return total / (float)series->count / series->deviation;
}

float whittle_series_above_mean(const whittle_series_t *series) {
  const float level = WHITTLE_ABOVE_MEAN * series->deviation;
  size_t above = 0;
  for (size_t at = 0; at < series->count; at++) above += series->centred[at] > level;
  return (float)above / (float)series->count;
}
#endif

#endif
