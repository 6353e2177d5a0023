// The feature banks, as specified in docs/model-format.md.
#ifndef WHITTLE_FEATURES_H
#define WHITTLE_FEATURES_H

#include "whittle_signal.h"

#ifdef __cplusplus
extern "C" {
#endif

// Larger samples must be clipped. Up to this, no feature overflows.
#define WHITTLE_SAMPLE_SIZE_MAX 1e12f

// One window of a channel.
#if WHITTLE_INTEGER
typedef int16_t whittle_sample_t;
typedef struct {
  const int16_t *counts;
  float scale; // What one count is worth. NaN when a sample is missing.
} whittle_column_t;
#else
typedef float whittle_sample_t;
typedef const float *whittle_column_t;
#endif

// Computes the signal's features, and no others, from one window of each of its channels. A feature is NaN when a
// sample that it reads is. `scratch` has room for WHITTLE_TRANSFORM_SIZE(signal->window) values.
void whittle_features_compute(const whittle_signal_t *signal, const whittle_column_t *columns, float *scratch,
                              float *features);

// How far the work on a window has come. It starts as zeros.
typedef struct {
  uint16_t stage;
  uint16_t computed;
} whittle_progress_t;

// The same in parts: goes on until at least `due` of the features are computed. Nothing is kept in `scratch` between
// calls.
void whittle_features_continue(const whittle_signal_t *signal, const whittle_column_t *columns, float *scratch,
                               float *features, whittle_progress_t *progress, size_t due);

#ifdef __cplusplus
}
#endif
#endif
