// What features are computed from: a channel, or a series that is derived from a sensor's axes as it is read.
// whittle_source.c reads floats, and whittle_source_integer.c counts.
#ifndef WHITTLE_SOURCE_H
#define WHITTLE_SOURCE_H

#include "whittle_features.h"

#define WHITTLE_AXES 3

typedef enum { WHITTLE_MAGNITUDE, WHITTLE_VERTICAL, WHITTLE_HORIZONTAL, WHITTLE_DERIVATIONS } whittle_derivation_t;

#if WHITTLE_INTEGER
// A sample's part along one direction is bias + Σ weight × count, in 2¹⁵ths of a count.
typedef struct {
  int32_t weights[WHITTLE_AXES];
  int32_t bias;
} whittle_direction_t;
#endif

// A channel has only `x`.
typedef struct {
  const whittle_sample_t *x;
  const whittle_sample_t *y;
  const whittle_sample_t *z;
  whittle_derivation_t derivation;
#if WHITTLE_INTEGER
  float unit; // What 1 is worth among its integers. NaN when a sample is missing.
  whittle_direction_t
      directions[2]; // One that is vertical, or two that are horizontal. A magnitude weighs by the first.
#else
  float up[WHITTLE_AXES]; // The unit vector along gravity, for a vertical or a horizontal part.
#endif
} whittle_source_t;

void whittle_source_open(whittle_source_t *source, const whittle_signal_t *signal, const whittle_column_t *columns,
                         size_t index);

// The channels of the sensor that the source at `index` is derived from, and how it is.
static inline const uint8_t *whittle_source_axes(const whittle_signal_t *signal, size_t index,
                                                 whittle_derivation_t *derivation) {
  size_t sensor = index - signal->channel_count;
  *derivation = WHITTLE_MAGNITUDE;
  for (; WHITTLE_FORMAT_MAX > 1 && sensor >= signal->sensor_count; sensor -= (size_t)signal->sensor_count)
    ++*derivation;
  return signal->magnitudes + WHITTLE_AXES * sensor;
}

#if WHITTLE_INTEGER
// Writes `count` samples from `first` on, at least one, as multiples of `unit` within ±2²³.
void whittle_source_read(const whittle_source_t *source, size_t first, size_t count, int32_t *values);

float whittle_source_at(const whittle_source_t *source, size_t at);
#else
float whittle_source_derive(const whittle_source_t *source, size_t at);

static inline float whittle_source_at(const whittle_source_t *source, size_t at) {
  return source->y ? whittle_source_derive(source, at) : source->x[at];
}
#endif

#endif
