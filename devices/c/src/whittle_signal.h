// The part of a model that says how raw samples become features.
#ifndef WHITTLE_SIGNAL_H
#define WHITTLE_SIGNAL_H

#include "whittle_kinds.h"
#include "whittle_limits.h"
#include "whittle_reader.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WHITTLE_WINDOW_MIN 4
#define WHITTLE_WINDOW_MAX 16384

typedef struct {
  whittle_feature_kind_t kind;
  uint16_t source; // A channel or, counting on from the last channel, a series that is derived from a sensor.
  uint16_t a;      // The lag, the other source, or the first place of a range.
  uint16_t b;      // The place after its last.
} whittle_feature_t;

// How many features one code stands for.
static inline size_t whittle_feature_length(whittle_feature_t feature) {
  return WHITTLE_MIXTURES && whittle_kind_is_run(feature.kind) ? (uint16_t)(feature.b - feature.a) : 1;
}

typedef struct {
  float rate_hz;
  uint16_t window;        // Samples in a window.
  uint16_t hop;           // Samples from the start of one window to the start of the next.
  uint16_t feature_count; // With each run counted in full.
  uint8_t channel_count;
  uint8_t format;
  uint8_t gravity; // The sensor that points along gravity, if any source is aligned with it.
  uint32_t sensor_count;
  const uint8_t *traits;     // NULL, or a scale and a rate for each channel.
  const uint8_t *magnitudes; // Three channels for each sensor.
  const uint8_t *features;
} whittle_signal_t;

// The power of two that a window is padded to. The macro is the same as a constant expression.
size_t whittle_transform_size(size_t window);
#define WHITTLE_TRANSFORM_SIZE(window) (WHITTLE_SMEAR(WHITTLE_SMEAR((size_t)(window)-1, 1), 4) + 1)
#define WHITTLE_SMEAR(bits, step) ((bits) | (bits) >> (step) | (bits) >> 2 * (step) | (bits) >> 3 * (step))

void whittle_signal_read(whittle_signal_t *signal, whittle_reader_t *reader, size_t channel_count);

// Reads the code at `*code`, which starts at `signal->features`, and moves on to the next.
whittle_feature_t whittle_signal_next_feature(const whittle_signal_t *signal, const uint8_t **code);

// `index` counts codes, so a run is one.
whittle_feature_t whittle_signal_feature(const whittle_signal_t *signal, size_t index);

// What one raw count of a channel is worth.
float whittle_signal_scale(const whittle_signal_t *signal, size_t channel);

// How often a channel must be read: `rate_hz`, or less for a slow one.
float whittle_signal_channel_rate_hz(const whittle_signal_t *signal, size_t channel);

// For how many seconds a channel keeps its last value. Not above 0 for one that does not hold.
float whittle_signal_hold_s(const whittle_signal_t *signal, size_t channel);

#ifdef __cplusplus
}
#endif
#endif
