// The statistics of one run of values from a source. whittle_series.c computes them in float32, where values within
// ±4·10¹² overflow none, and whittle_series_integer.c in fixed point.
#ifndef WHITTLE_SERIES_H
#define WHITTLE_SERIES_H

#include "whittle_source.h"

// A variance below this counts as none. It also keeps logarithms finite.
#define WHITTLE_FLAT 1e-20f

// A value counts as above the mean only past this share of the deviation, so that rounding decides no tie.
#define WHITTLE_ABOVE_MEAN 1e-3f

#if WHITTLE_INTEGER
typedef int32_t whittle_value_t;
#else
typedef float whittle_value_t;
#endif

typedef struct {
  whittle_value_t *centred; // The values less their mean.
  size_t count;
  float mean; // NaN when a value is missing.
  float variance;
  float deviation;
  bool flat;
#if WHITTLE_INTEGER
  // The centred integers span less than 2¹⁵, so the product of two fits in 32 bits.
  float unit;       // What 1 is worth among them.
  uint64_t squares; // Their sum of squares,
  float spread;     // their standard deviation,
  int32_t lowest;   // and their extremes.
  int32_t highest;
#endif
} whittle_series_t;

// Each of these three borrows `buffer`, for a source of `count` samples.
void whittle_series_of_samples(whittle_series_t *series, const whittle_source_t *source, size_t count,
                               whittle_value_t *buffer);

// The differences of neighbouring samples. Gives the mean of their sizes.
float whittle_series_of_steps(whittle_series_t *series, const whittle_source_t *source, size_t count,
                              whittle_value_t *buffer);

// The sizes of those differences, with the first twice.
void whittle_series_of_envelope(whittle_series_t *series, const whittle_source_t *source, size_t count,
                                whittle_value_t *buffer);

// The highest centred value or, for a `sign` of −1, the size of the lowest. Never below 0.
float whittle_series_peak(const whittle_series_t *series, int sign);

// The mean of the centred values from `first` up to `end`.
float whittle_series_segment(const whittle_series_t *series, size_t first, size_t end);

// These are only for a series that is not flat. The moment is the third or the fourth, in deviations.
float whittle_series_moment(const whittle_series_t *series, int order);
float whittle_series_zero_crossings(const whittle_series_t *series);
float whittle_series_autocorrelation(const whittle_series_t *series, size_t lag);
float whittle_series_abs_deviation(const whittle_series_t *series);
float whittle_series_above_mean(const whittle_series_t *series);

// Pearson's correlation, or 0 when either is flat. With `is_rotation` the other source meets (x[i − 1] − x[i + 1]) / 2
// in place of x[i], which sums to the area that the two enclose. There is no second buffer to centre that source in.
float whittle_series_correlation(const whittle_series_t *series, const whittle_source_t *other, bool is_rotation);

#if !WHITTLE_INTEGER
float whittle_sum(const float *values, size_t count);
#endif

#endif
