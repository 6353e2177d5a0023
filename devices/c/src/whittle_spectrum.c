#include "whittle_spectrum.h"

#if !WHITTLE_INTEGER

#include <float.h>

#include "whittle_log.h"

typedef whittle_complex_t complex_t;

// sin(π / 2ᵏ), as far as the longest window needs. Every twiddle factor is built from these.
static const float SINES[] = {
    0.000000000f,   1.000000000f,   0.707106781f,    0.382683432f,    0.195090322f,
    0.0980171403f,  0.0490676743f,  0.0245412285f,   0.0122715383f,   0.00613588465f,
    0.00306795676f, 0.00153398019f, 0.000766990319f, 0.000383495188f, 0.000191747597f,
};

// e^(−iπ / 2ᵏ) − 1. Leaving out the 1 keeps the precision that a cosine so close to it would lose.
static complex_t turn_of(size_t k) {
  return (complex_t){-2 * SINES[k + 1] * SINES[k + 1], -SINES[k]};
}

static inline complex_t multiply(complex_t a, complex_t b) {
  return (complex_t){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static inline complex_t advance(complex_t twiddle, complex_t turn) {
  const complex_t step = multiply(twiddle, turn);
  return (complex_t){twiddle.re + step.re, twiddle.im + step.im};
}

// Cooley and Tukey's transform of 2^stages complex numbers, decimated in time.
static void transform(complex_t *pairs, size_t stages) {
  const size_t count = (size_t)1 << stages;
  whittle_reverse_bits(pairs, count);
  for (size_t stage = 0; stage < stages; stage++) {
    const size_t span = (size_t)1 << stage;
    const complex_t turn = turn_of(stage);
    complex_t twiddle = {1, 0};
    for (size_t first = 0; first < span; first++, twiddle = advance(twiddle, turn)) {
      for (size_t at = first; at < count; at += 2 * span) {
        const complex_t even = pairs[at];
        const complex_t odd = first == 0 ? pairs[at + span] : multiply(pairs[at + span], twiddle);
        pairs[at] = (complex_t){even.re + odd.re, even.im + odd.im};
        pairs[at + span] = (complex_t){even.re - odd.re, even.im - odd.im};
      }
    }
  }
}

static inline float squared_norm(float re, float im) {
  return re * re + im * im;
}

// N real samples are transformed as M = N / 2 complex ones, Z. Then, with E = Z[k] + Z*[M − k] and
// O = −i (Z[k] − Z*[M − k]) e^(−iπk / M), 2 |X[k]| = |E + O| and 2 |X[M − k]| = |E − O|.
void whittle_spectrum_of(whittle_spectrum_t *spectrum, const whittle_series_t *series) {
  float *values = series->centred;
  const size_t count = series->count;
  size_t stages = 0;
  while ((size_t)2 << stages < count) stages++;
  const size_t half = (size_t)1 << stages;
  for (size_t at = count; at < 2 * half; at++) values[at] = 0;
  complex_t *pairs = (complex_t *)values;
  transform(pairs, stages);

  const float norm = 0.25f / ((float)count * (float)count);
  const complex_t turn = turn_of(stages);
  complex_t twiddle = {1, 0};
  for (size_t bin = 0; bin <= half / 2; bin++, twiddle = advance(twiddle, turn)) {
    const complex_t low = pairs[bin];
    const complex_t high = pairs[(half - bin) & (half - 1)];
    const complex_t even = {low.re + high.re, low.im - high.im};
    const complex_t odd = multiply((complex_t){low.im + high.im, high.re - low.re}, twiddle);
    // Each power takes the real part of its own pair. Bin M has no pair, so it waits in the spare half of the first.
    values[2 * bin] = squared_norm(even.re + odd.re, even.im + odd.im) * norm;
    values[bin == 0 ? 1 : 2 * (half - bin)] = squared_norm(even.re - odd.re, even.im - odd.im) * norm;
  }

  const float highest = values[1];
  for (size_t bin = 1; bin < half; bin++) values[bin] = values[2 * bin];
  values[half] = highest;
  *spectrum = (whittle_spectrum_t){values, half + 1};
}

float whittle_spectrum_band(const whittle_spectrum_t *spectrum, size_t first, size_t end) {
  return whittle_sum(spectrum->power + first, end - first);
}

float whittle_spectrum_entropy(const whittle_spectrum_t *spectrum) {
  const float *power = spectrum->power;
  const size_t bin_count = spectrum->bin_count;
  const float per_total = 1 / whittle_sum(power + 1, bin_count - 1);
  float entropy = 0;
  for (size_t bin = 1; bin < bin_count; bin++) {
    const float share = power[bin] * per_total;
    if (share >= FLT_MIN) entropy -= share * whittle_log(share);
  }
  return entropy / whittle_log((float)(bin_count - 1));
}

// Summed from the top, bin k is part of k running totals, which weights it by k.
float whittle_spectrum_centroid(const whittle_spectrum_t *spectrum) {
  const float *power = spectrum->power;
  const size_t bin_count = spectrum->bin_count;
  float total = 0;
  float weighted = 0;
  for (size_t bin = bin_count - 1; bin >= 1; bin--) {
    total += power[bin];
    weighted += total;
  }
  return weighted / total / (float)(bin_count - 1);
}

#endif
