// The transform works on 32-bit numbers with 16-bit twiddle factors. Its input is scaled once, to leave one bit of room
// for each stage. A transform in 16 bits would bury a band that holds a millionth of the power, which features read.
#include "whittle_spectrum.h"

#if WHITTLE_INTEGER

#include "whittle_fixed.h"

typedef whittle_complex_t complex_t;

// Angles count 2¹³ths of π, which is the step that the longest window needs.
#define ANGLE_BITS 13
#define RIGHT_ANGLE (1u << (ANGLE_BITS - 1))
#define BETWEEN_SINES_BITS 5

// 2¹⁵ sin(π k / 256), for k from 0 to 128.
static const uint16_t SINES[] = {
    0,     402,   804,   1206,  1608,  2009,  2411,  2811,  3212,  3612,  4011,  4410,  4808,  5205,  5602,
    5998,  6393,  6787,  7180,  7571,  7962,  8351,  8740,  9127,  9512,  9896,  10279, 10660, 11039, 11417,
    11793, 12167, 12540, 12910, 13279, 13646, 14010, 14373, 14733, 15091, 15447, 15800, 16151, 16500, 16846,
    17190, 17531, 17869, 18205, 18538, 18868, 19195, 19520, 19841, 20160, 20475, 20788, 21097, 21403, 21706,
    22006, 22302, 22595, 22884, 23170, 23453, 23732, 24008, 24279, 24548, 24812, 25073, 25330, 25583, 25833,
    26078, 26320, 26557, 26791, 27020, 27246, 27467, 27684, 27897, 28106, 28311, 28511, 28707, 28899, 29086,
    29269, 29448, 29622, 29792, 29957, 30118, 30274, 30425, 30572, 30715, 30853, 30986, 31114, 31238, 31357,
    31471, 31581, 31686, 31786, 31881, 31972, 32058, 32138, 32214, 32286, 32352, 32413, 32470, 32522, 32568,
    32610, 32647, 32679, 32706, 32729, 32746, 32758, 32766, 32768};

// Up to a right angle. A straight line between two entries is as close as their rounding.
WHITTLE_INLINE int32_t sine(unsigned angle) {
  const uint16_t *entry = SINES + (angle >> BETWEEN_SINES_BITS);
  const unsigned between = angle % (1u << BETWEEN_SINES_BITS);
  if (between == 0) return *entry;
  return (int32_t)(*entry + (((unsigned)(entry[1] - *entry) * between + 16) >> BETWEEN_SINES_BITS));
}

// 2¹⁵ e^(−i angle), up to a right angle.
static complex_t twiddle_of(unsigned angle) {
  return (complex_t){sine(RIGHT_ANGLE - angle), -sine(angle)};
}

// value × twiddle / 2¹⁵. Each part of the value is split at bit 15, so that no product needs more than 32 bits.
WHITTLE_INLINE complex_t turn(complex_t value, complex_t twiddle) {
  const complex_t high = {value.re >> 15, value.im >> 15};
  const complex_t low = {value.re & 0x7fff, value.im & 0x7fff};
  return (complex_t){high.re * twiddle.re - high.im * twiddle.im + ((low.re * twiddle.re - low.im * twiddle.im) >> 15),
                     high.re * twiddle.im + high.im * twiddle.re + ((low.re * twiddle.im + low.im * twiddle.re) >> 15)};
}

static void turn_each(complex_t *at, const complex_t *end, size_t stride, complex_t twiddle) {
  for (;; at += stride) {
    *at = turn(*at, twiddle);
    if ((size_t)(end - at) <= stride) return;
  }
}

static void butterflies(complex_t *even, size_t span) {
  complex_t *odd = even + span;
  const complex_t *end = odd;
  do {
    const int32_t re = even->re, im = even->im, odd_re = odd->re, odd_im = odd->im;
    even->re = re + odd_re;
    even->im = im + odd_im;
    odd->re = re - odd_re;
    odd++->im = im - odd_im;
  } while (++even < end);
}

// The first two stages in one, whose twiddle factors are 1 and −i.
static void transform_four(complex_t *z) {
  const int32_t a = z[0].re + z[1].re, b = z[0].re - z[1].re, c = z[2].re + z[3].re, d = z[2].re - z[3].re;
  z[0].re = a + c;
  z[2].re = a - c;
  const int32_t e = z[2].im + z[3].im, f = z[2].im - z[3].im;
  z[1].re = b + f;
  z[3].re = b - f;
  const int32_t g = z[0].im + z[1].im, h = z[0].im - z[1].im;
  z[0].im = g + e;
  z[2].im = g - e;
  z[1].im = h - d;
  z[3].im = h + d;
}

// Cooley and Tukey's transform of 2^stages complex numbers, decimated in time.
static void transform(complex_t *pairs, int stages) {
  complex_t *end = pairs + ((size_t)1 << stages);
  whittle_reverse_bits(pairs, (size_t)(end - pairs));
  if (stages == 1) butterflies(pairs, 1);
  for (complex_t *at = pairs; stages > 1 && at < end; at += 4) transform_four(at);
  for (int stage = 2; stage < stages; stage++) {
    const size_t span = (size_t)1 << stage;
    for (size_t first = 0; first < span / 2; first++) {
      const complex_t twiddle = twiddle_of((unsigned)first << (ANGLE_BITS - stage));
      if (first > 0) turn_each(pairs + span + first, end, 2 * span, twiddle);
      turn_each(pairs + span + span / 2 + first, end, 2 * span, (complex_t){twiddle.im, -twiddle.re});
    }
    for (complex_t *at = pairs; at < end; at += 2 * span) butterflies(at, span);
  }
}

WHITTLE_INLINE uint32_t squared_norm(int32_t re, int32_t im, int shift) {
  const uint32_t a = (uint32_t)(((re >> (shift - 1)) + 1) >> 1), b = (uint32_t)(((im >> (shift - 1)) + 1) >> 1);
  return a * a + b * b;
}

// The real samples are packed and taken apart again as in whittle_spectrum.c.
void whittle_spectrum_of(whittle_spectrum_t *spectrum, const whittle_series_t *series) {
  int32_t *values = series->centred;
  const size_t count = series->count;
  const int stages = whittle_bit_length((uint32_t)count - 1) - 1;
  const size_t half = (size_t)1 << stages;
  // Centred values that span 2¹⁵ have a mean size of at most 2¹⁴, so with this gain 2 |X[k]| stays within 2³⁰.
  const int gain_bits = 14 - stages;
  const int32_t gain = INT32_C(1) << gain_bits;
  size_t left = count;
  do values[--left] *= gain;
  while (left > 0);
  for (size_t at = count; at < 2 * half; at++) values[at] = 0;
  complex_t *pairs = (complex_t *)values;
  transform(pairs, stages);

  // By Parseval's theorem the (2 |X[k]|)² sum to at most 4 N gain² Σc². The shift brings that below 2³¹.
  const int total_bits = whittle_bit_length((uint32_t)(series->squares >> 16)) + 16 + stages + 3 + 2 * gain_bits;
  const int shift = total_bits > 32 ? (total_bits - 30) / 2 : 1;
  uint32_t *power = (uint32_t *)values;
  for (size_t bin = 0; bin <= half / 2; bin++) {
    const complex_t low = pairs[bin];
    const complex_t high = pairs[(half - bin) & (half - 1)];
    const complex_t even = {low.re + high.re, low.im - high.im};
    const complex_t odd =
        turn((complex_t){low.im + high.im, high.re - low.re}, twiddle_of((unsigned)bin << (ANGLE_BITS - stages)));
    power[2 * bin] = squared_norm(even.re + odd.re, even.im + odd.im, shift);
    power[bin == 0 ? 1 : 2 * (half - bin)] = squared_norm(even.re - odd.re, even.im - odd.im, shift);
  }
  const uint32_t highest = power[1];
  for (size_t bin = 1; bin < half; bin++) power[bin] = power[2 * bin];
  power[half] = highest;

  const float amplitude = whittle_float_shift(1, shift - gain_bits - 1) * series->unit / (float)count;
  *spectrum = (whittle_spectrum_t){power, amplitude * amplitude, half + 1};
}

static uint32_t sum_of(const uint32_t *power, size_t first, size_t end) {
  uint32_t sum = 0;
  while (first < end) sum += power[first++];
  return sum;
}

float whittle_spectrum_band(const whittle_spectrum_t *spectrum, size_t first, size_t end) {
  return (float)sum_of(spectrum->power, first, end) * spectrum->unit;
}

// −Σ p log p = Σ P log(T / P) / T, where T is the total of the powers P. In base 2, log(N / 2) is a whole number.
float whittle_spectrum_entropy(const whittle_spectrum_t *spectrum) {
  const uint32_t total = sum_of(spectrum->power, 1, spectrum->bin_count);
  const int32_t log_total = whittle_fixed_log2(total);
  int64_t sum = 0;
  for (size_t bin = 1; bin < spectrum->bin_count; bin++) {
    const uint32_t power = spectrum->power[bin];
    if (power > 0) sum += (int64_t)power * (log_total - whittle_fixed_log2(power));
  }
  return whittle_fixed_to_float(sum, -15) /
         ((float)total * (float)(whittle_bit_length((uint32_t)spectrum->bin_count - 1) - 1));
}

// Summed from the top, bin k is part of k running totals, which weights it by k.
float whittle_spectrum_centroid(const whittle_spectrum_t *spectrum) {
  uint32_t total = 0;
  int64_t weighted = 0;
  for (size_t bin = spectrum->bin_count - 1; bin >= 1; bin--) weighted += total += spectrum->power[bin];
  return whittle_fixed_to_float(weighted, 0) / ((float)total * (float)(spectrum->bin_count - 1));
}

#endif
