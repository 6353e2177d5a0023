// The power spectrum of a series. whittle_spectrum.c computes it in float32, and whittle_spectrum_integer.c in fixed
// point.
#ifndef WHITTLE_SPECTRUM_H
#define WHITTLE_SPECTRUM_H

#include "whittle_series.h"

// |X[k]|² / count², for k from 0 to N / 2. N is the series' count, rounded up to a power of two.
typedef struct {
#if WHITTLE_INTEGER
  const uint32_t *power; // The sum of them all fits in 32 bits too.
  float unit;            // What 1 is worth among them.
#else
  const float *power;
#endif
  size_t bin_count;
} whittle_spectrum_t;

// Overwrites the series' centred values, whose buffer has room for N.
void whittle_spectrum_of(whittle_spectrum_t *spectrum, const whittle_series_t *series);

// The power in the bins from `first` up to `end`.
float whittle_spectrum_band(const whittle_spectrum_t *spectrum, size_t first, size_t end);

// Of a series that is not flat. The entropy is 0 for one pure tone and 1 for white noise, and the centroid is a share
// of half the rate.
float whittle_spectrum_entropy(const whittle_spectrum_t *spectrum);
float whittle_spectrum_centroid(const whittle_spectrum_t *spectrum);

typedef struct {
  whittle_value_t re;
  whittle_value_t im;
} whittle_complex_t;

// Puts each number at the index whose bits are those of its own, backwards. Both transforms start from that order.
static inline void whittle_reverse_bits(whittle_complex_t *pairs, size_t count) {
  for (size_t index = 1, mirror = 0; index < count; index++) {
    size_t bit = count;
    do {
      bit >>= 1;
      mirror ^= bit;
    } while (!(mirror & bit));
    if (index >= mirror) continue;
    const whittle_value_t re = pairs[index].re, im = pairs[index].im;
    pairs[index].re = pairs[mirror].re;
    pairs[index].im = pairs[mirror].im;
    pairs[mirror].re = re;
    pairs[mirror].im = im;
  }
}

#endif
