// The divergence is defined as a sum of three logarithms. Between similar spectra they are near 5 and cancel to 10⁻⁵,
// which leaves float32 one digit. So it is rearranged into terms that are never negative:
//
//   γ (γ + 1) D = ln(1 + Σ a (g(γ l) + γ g(−l)) / Σ a)
//
// where a = p q^γ, m = Σ a / Σ q^(γ+1), l = ln(p / (m q)) and g(z) = eᶻ − 1 − z.
#include "whittle_divergence.h"

#include <math.h>

#include "whittle_float.h"
#include "whittle_limits.h"
#include "whittle_log.h"

#if WHITTLE_MIXTURES

// No value counts as less than this share of its vector's largest.
#define FLOOR 1e-6f
// eᶻ is a normal float32 within this.
#define EXPONENT_MAX 87
// Past this, eᶻ hides z.
#define EXPONENT_DOMINANT 20

// g(z) by its series, to within 10⁻⁷ of itself for |z| ≤ ½.
static float small_excess(float z) {
  const float tail = 1.0f / 120 + z * (1.0f / 720 + z * (1.0f / 5040 + z * (1.0f / 40320)));
  return z * z * (1.0f / 2 + z * (1.0f / 6 + z * (1.0f / 24 + z * tail)));
}

// eᶻ = 2ᵏ eʳ, with ln 2 in two pieces so that r is exact. Like whittle_log, it gives the same bits on every chip.
static float exponential(float z) {
  if (fabsf(z) > EXPONENT_MAX) return z < 0 ? 0 : INFINITY;
  const int32_t k = (int32_t)(z * 1.44269504f + (z < 0 ? -0.5f : 0.5f));
  const float r = z - (float)k * 0.693359375f + (float)k * 2.12194440e-4f;
  const float scale = whittle_float_from_bits((uint32_t)(k + WHITTLE_FLOAT_BIAS) << WHITTLE_FLOAT_FRACTION_BITS);
  return (1 + (r + small_excess(r))) * scale;
}

static float excess(float z) {
  return fabsf(z) <= 0.5f ? small_excess(z) : exponential(z) - 1 - z;
}

static float power(float base, float exponent) {
  return exponent == 1 ? base : exponential(exponent * whittle_log(base));
}

// ln(1 + y). The last factor makes up for what adding 1 rounded away.
static float log_one_plus(float y) {
  const float sum = 1 + y;
  return sum == 1 ? y : whittle_log(sum) * (y / (sum - 1));
}

// Shifts, and divides by the largest value. Halves are added so that the sum cannot overflow.
static void to_shape(float *values, size_t count, float shift) {
  float largest = 0;
  for (size_t at = 0; at < count; at++) {
    values[at] = 0.5f * values[at] + 0.5f * shift;
    if (values[at] > largest) largest = values[at];
  }
  for (size_t at = 0; at < count; at++) {
    const float share = largest > 0 ? values[at] / largest : 1;
    values[at] = share > FLOOR ? share : FLOOR;
  }
}

// γ (γ + 1) D by the definition. Shapes so unlike that the rearranged sum overflows have no cancellation to fear.
static float unlike_shapes(const float *p, size_t count, float gamma, float overlap, float m) {
  float powers = 0;
  for (size_t at = 0; at < count; at++) powers += p[at] * power(p[at], gamma);
  return whittle_log(powers / overlap) - gamma * whittle_log(m);
}

float whittle_divergence(float *p, float *q, size_t count, float gamma, float shift, float *spare) {
  to_shape(p, count, shift);
  to_shape(q, count, shift);

  float *a = spare;
  float overlap = 0;
  float powers = 0;
  for (size_t at = 0; at < count; at++) {
    const float raised = power(q[at], gamma);
    a[at] = p[at] * raised;
    overlap += a[at];
    powers += q[at] * raised;
  }
  const float m = overlap / powers;

  float sum = 0;
  for (size_t at = 0; at < count; at++) {
    const float l = whittle_log(p[at] / (m * q[at]));
    // In a e^(γ l) = p (p / m)^γ, the left side could be an underflow times an overflow.
    if (gamma * l > EXPONENT_DOMINANT) sum += p[at] * power(p[at] / m, gamma);
    else sum += a[at] * (excess(gamma * l) + gamma * excess(-l));
  }
  const float mean = sum / overlap;
  const float scaled = mean < INFINITY ? log_one_plus(mean) : unlike_shapes(p, count, gamma, overlap, m);
  return scaled / (gamma * (gamma + 1));
}

#endif
