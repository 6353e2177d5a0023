#include "whittle_series.h"

#include <math.h>

#include "whittle_float.h"
#include "whittle_limits.h"

#define BLOCK 64
// A value counts as above the mean only past this share of the deviation, so that rounding decides no tie.
#define ABOVE_MEAN 1e-3f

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

void whittle_series_init(whittle_series_t *series, float *values, size_t count) {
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
  if (series->flat) return 0;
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
  if (series->flat) return 0;
  const float level = ABOVE_MEAN * series->deviation;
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
  if (series->flat) return 0;
  return dot(series->centred, series->centred + lag, series->count - lag) / (float)series->count / series->variance;
}

#if WHITTLE_FORMAT_MAX > 1
float whittle_series_abs_deviation(const whittle_series_t *series) {
  if (series->flat) return 0;
  float total = 0;
  for (size_t at = 0; at < series->count; at++) total += fabsf(series->centred[at]);
  return total / (float)series->count / series->deviation;
}

float whittle_series_above_mean(const whittle_series_t *series) {
  if (series->flat) return 0;
  const float level = ABOVE_MEAN * series->deviation;
  size_t above = 0;
  for (size_t at = 0; at < series->count; at++) above += series->centred[at] > level;
  return (float)above / (float)series->count;
}
#endif

// With value = 2ᵉ m and m between √½ and √2, ln(value) = e ln 2 + 2 artanh(s), where s = (m − 1) / (m + 1). Four terms
// of the series for artanh leave an error below 3·10⁻⁸.
float whittle_log(float value) {
  const uint32_t root_half = whittle_float_bits(0.70710678f);
  const uint32_t raised = whittle_float_bits(value) + (whittle_float_bits(1) - root_half);
  const int32_t exponent = (int32_t)(raised >> WHITTLE_FLOAT_FRACTION_BITS) - WHITTLE_FLOAT_BIAS;
  const float mantissa = whittle_float_from_bits((raised & WHITTLE_FLOAT_FRACTION) + root_half);
  const float s = (mantissa - 1) / (mantissa + 1);
  const float square = s * s;
  return (float)exponent * 0.69314718f + s * (2 + square * (2.0f / 3 + square * (2.0f / 5 + square * (2.0f / 7))));
}
