// What features are computed from: a channel, or a series that is derived from a sensor's axes as it is read.
#ifndef WHITTLE_SOURCE_H
#define WHITTLE_SOURCE_H

#include "whittle_signal.h"

typedef enum { WHITTLE_MAGNITUDE, WHITTLE_VERTICAL, WHITTLE_HORIZONTAL, WHITTLE_DERIVATIONS } whittle_derivation_t;

// A channel has only `x`.
typedef struct {
  const float *x;
  const float *y;
  const float *z;
  whittle_derivation_t derivation;
  float up[3]; // The unit vector along gravity, for a vertical or a horizontal part.
} whittle_source_t;

void whittle_source_open(whittle_source_t *source, const whittle_signal_t *signal, const float *const *channels,
                         size_t index);

float whittle_source_derive(const whittle_source_t *source, size_t at);

static inline float whittle_source_at(const whittle_source_t *source, size_t at) {
  return source->y ? whittle_source_derive(source, at) : source->x[at];
}

#endif
