// The feature banks, as specified in docs/model-format.md.
#ifndef WHITTLE_FEATURES_H
#define WHITTLE_FEATURES_H

#include "whittle_signal.h"

#ifdef __cplusplus
extern "C" {
#endif

// Larger samples must be clipped. Up to this, no feature overflows.
#define WHITTLE_SAMPLE_SIZE_MAX 1e12f

// Computes the signal's features, and no others, from one window of each of its channels. A feature is NaN when a
// sample that it reads is. `scratch` has room for WHITTLE_TRANSFORM_SIZE(signal->window) values.
void whittle_features_compute(const whittle_signal_t *signal, const float *const *channels, float *scratch,
                              float *features);

#ifdef __cplusplus
}
#endif
#endif
