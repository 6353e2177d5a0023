// The statistics of one run of float32 values. Values within ±4·10¹² overflow none of them.
#ifndef WHITTLE_SERIES_H
#define WHITTLE_SERIES_H

#include <stdbool.h>
#include <stddef.h>

// A variance below this counts as none. It also keeps logarithms finite.
#define WHITTLE_FLAT 1e-20f

typedef struct {
  const float *centred; // The values less their mean.
  size_t count;
  float mean; // NaN when a value is missing.
  float variance;
  float deviation;
  bool flat;
} whittle_series_t;

// Centres `values` in place, and borrows them.
void whittle_series_init(whittle_series_t *series, float *values, size_t count);

// The highest centred value or, for a `sign` of −1, the size of the lowest. Never below 0.
float whittle_series_peak(const whittle_series_t *series, int sign);

// The third or the fourth moment, in deviations. This and the next four are 0 for a flat series.
float whittle_series_moment(const whittle_series_t *series, int order);
float whittle_series_zero_crossings(const whittle_series_t *series);
float whittle_series_autocorrelation(const whittle_series_t *series, size_t lag);
float whittle_series_abs_deviation(const whittle_series_t *series);
float whittle_series_above_mean(const whittle_series_t *series);

// Half of the centred value before this one less the one after it. Both ends border on zeros.
static inline float whittle_series_fall(const whittle_series_t *series, size_t at) {
  return ((at > 0 ? series->centred[at - 1] : 0) - (at + 1 < series->count ? series->centred[at + 1] : 0)) / 2;
}

float whittle_sum(const float *values, size_t count);

// The natural logarithm of a positive, normal number. Each C library rounds its own differently; this one gives the
// same bits on every chip.
float whittle_log(float value);

#endif
