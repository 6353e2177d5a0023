#include "whittle_log.h"

#include "whittle_float.h"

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
