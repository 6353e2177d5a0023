#include "whittle_guard.h"

#if WHITTLE_REJECT

#define MILLION 1000000
#define RADIUS_MAX (UINT32_C(1) << 23)
#define CENTRE_STEP 16
#define WEIGHT_UNIT 16

void whittle_guard_read(whittle_guard_t *guard, whittle_reader_t *reader, size_t feature_count, size_t class_count) {
  whittle_read_integer(reader, 0, MILLION); // The share that the radius was set for, which only people need.
  guard->radius = whittle_read_integer(reader, 0, RADIUS_MAX);
  guard->confidence_min = (uint8_t)whittle_read_integer(reader, 0, UINT8_MAX);
  const whittle_bytes_t centres = whittle_read_bin(reader);
  whittle_read_expect(reader, centres.size == 0 || centres.size == (uint32_t)class_count * feature_count);
  guard->centres = centres.size > 0 ? (const int8_t *)centres.data : NULL;
  guard->weights = whittle_read_table(reader, (uint32_t)centres.size);
}

static uint64_t centre_distance(const whittle_guard_t *guard, size_t class_index, const int16_t *levels, size_t count) {
  const int8_t *centres = guard->centres + class_index * count;
  const uint8_t *weights = guard->weights + class_index * count;
  uint64_t distance = 0;
  for (size_t at = 0; at < count; at++) {
    // At most 4,095 × 255 / 16, so the square fits 32 bits.
    const int32_t difference = levels[at] - CENTRE_STEP * centres[at];
    const uint32_t weighted = (uint32_t)(difference < 0 ? -difference : difference) * weights[at] / WEIGHT_UNIT;
    distance += weighted * weighted;
  }
  return distance;
}

// ⌊256 distance / radius²⌋, up to 65,535. Long division yields its sixteen bits without the library's 64-bit divide.
static uint16_t anomaly_of(uint64_t distance, uint32_t radius) {
  uint64_t remainder = distance * WHITTLE_ANOMALY_UNIT;
  uint64_t divisor = (uint64_t)radius * radius << 15;
  unsigned anomaly = 0;
  for (unsigned bit = 1u << 15; bit > 0; bit >>= 1, divisor >>= 1) {
    if (remainder < divisor) continue;
    remainder -= divisor;
    anomaly |= bit;
  }
  return (uint16_t)anomaly;
}

whittle_decision_t whittle_guard_review(const whittle_guard_t *guard, whittle_decision_t decision,
                                        const int16_t *levels, size_t feature_count, uint64_t nearest_distance) {
  if (guard->radius > 0) {
    const uint64_t distance =
        guard->centres ? centre_distance(guard, decision.class_index, levels, feature_count) : nearest_distance;
    decision.anomaly = anomaly_of(distance, guard->radius);
  }
  if (decision.anomaly >= WHITTLE_ANOMALY_UNIT || decision.confidence < guard->confidence_min) {
    decision.class_index = WHITTLE_UNKNOWN;
    decision.confidence = 0;
  }
  return decision;
}

#endif
