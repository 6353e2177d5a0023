#include "whittle_fixed.h"

#if WHITTLE_INTEGER

#include "whittle_float.h"

int whittle_bit_length(uint32_t value) {
  static const uint8_t OF_NIBBLE[] = {0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4};
  int length = 0;
  if (value >> 16) value >>= 16, length += 16;
  if (value >> 8) value >>= 8, length += 8;
  if (value >> 4) value >>= 4, length += 4;
  return length + OF_NIBBLE[value];
}

float whittle_float_shift(float value, int exponent) {
  if (whittle_float_size(value) == 0) return 0;
  return whittle_float_from_bits(whittle_float_bits(value) +
                                 ((uint32_t)(int32_t)exponent << WHITTLE_FLOAT_FRACTION_BITS));
}

float whittle_fixed_to_float(int64_t value, int exponent) {
  const int dropped = whittle_bit_length((uint32_t)((value < 0 ? ~value : value) >> 31));
  return whittle_float_shift((float)(int32_t)(value >> dropped), exponent + dropped);
}

// 2⁸ √square, for a square from 2³⁰ on. Newton's step is r + (square − r²) / 2r. A table gives 1 / r to six bits, so
// each step adds six without a division. r² may wrap, but the small difference is right all the same.
WHITTLE_INLINE uint32_t root(uint32_t square) {
  // 2²³ / √((k + ½) 2²⁶), for k from 16 to 63.
  static const uint8_t RECIPROCALS[] = {252, 245, 238, 232, 226, 221, 216, 211, 207, 203, 199, 195, 192, 189, 185, 182,
                                        180, 177, 174, 172, 169, 167, 165, 163, 161, 159, 157, 155, 154, 152, 150, 149,
                                        147, 146, 144, 143, 141, 140, 139, 137, 136, 135, 134, 133, 132, 131, 130, 129};
  const int32_t reciprocal = RECIPROCALS[(square >> 26) - 16];
  uint32_t guess = (square >> 16) * (uint32_t)reciprocal >> 7;
  guess += (uint32_t)(((int32_t)(square - guess * guess) >> 8) * reciprocal >> 16);
  guess += (uint32_t)(((int32_t)(square - guess * guess) >> 8) * reciprocal >> 16);
  return (guess << 8) + (uint32_t)((int32_t)(square - guess * guess) * reciprocal >> 16);
}

void whittle_fixed_roots(int32_t *values, size_t count) {
  const int32_t *end = values + count;
  do {
    uint32_t square = (uint32_t)*values;
    if (square == 0) continue;
    unsigned shift = 1;
    if (square >> 16 == 0) square <<= 16, shift += 8;
    if (square >> 24 == 0) square <<= 8, shift += 4;
    if (square >> 28 == 0) square <<= 4, shift += 2;
    if (square >> 30 == 0) square <<= 2, shift += 1;
    *values = (int32_t)(root(square) >> shift);
  } while (++values < end);
}

// With value = 2ᵉ (1 + f), the logarithm is e plus a quartic in f that is exact at both ends.
int32_t whittle_fixed_log2(uint32_t value) {
  const int length = whittle_bit_length(value);
  const int32_t f = (int32_t)(value << (32 - length) >> 16) - 32768;
  const int32_t quartic = f * (47143 + (f * (-22208 + (f * (10547 + (f * -2714 >> 15)) >> 15)) >> 15)) >> 15;
  return (length - 1) * INT32_C(32768) + quartic;
}

#endif
