// Fixed-point arithmetic for a chip that multiplies in 32 bits, and neither divides nor counts leading zeros.
// Shifting a negative number to the right is taken to round it down, as it does in GCC and Clang.
#ifndef WHITTLE_FIXED_H
#define WHITTLE_FIXED_H

#include <stddef.h>
#include <stdint.h>

#include "whittle_inline.h"

// The place of the highest bit that is set, counting from 1. It is 0 for 0.
int whittle_bit_length(uint32_t value);

// value × 2^exponent, for a result that is a normal float. The libraries convert 64 bits by way of double precision.
float whittle_fixed_to_float(int64_t value, int exponent);

// The same for a float that is 0, or normal and stays so.
float whittle_float_shift(float value, int exponent);

// Replaces each of `count` values, at least one, by 2⁷ times its square root. A value is read as unsigned.
void whittle_fixed_roots(int32_t *values, size_t count);

// log₂ of a value above 0, in 2¹⁵ths, to within 2·10⁻⁴.
int32_t whittle_fixed_log2(uint32_t value);

WHITTLE_INLINE uint32_t whittle_fixed_size(int32_t value) {
  return (uint32_t)(value < 0 ? -value : value);
}

#endif
