// Runs one model after another on one stream of samples or vectors.
//
//   static const char *const names[] = {"ax", "ay", "az"};
//   static const whittle_sensor_t sensor = {names, 3, 128};
//   static float memory[WHITTLE_STREAM_FLOATS(3, 128)];
//
//   whittle_stream_init(&stream, &sensor, memory, sizeof memory / sizeof *memory);
//   whittle_stream_swap(&stream, &model);
//   if (whittle_stream_push(&stream, sample, &prediction)) show(prediction.label);
//
// A stream keeps every channel of the sensor, whichever the model reads, so the next model finds its own channels in
// the partial window. Calls on one stream must not overlap.
#ifndef WHITTLE_STREAM_H
#define WHITTLE_STREAM_H

#include "whittle_events.h"
#include "whittle_features.h"
#include "whittle_limits.h"
#include "whittle_model.h"
#include "whittle_smoothing.h"

#ifdef __cplusplus
extern "C" {
#endif

// What the firmware measures.
typedef struct {
  const char *const *names; // Of the values, in the order that they are pushed. NULL: the task's own order and width.
  uint16_t count;           // Values in a sample or vector.
  uint16_t window_max;      // The longest window that a model may ask for. 0 for a device that pushes vectors.
} whittle_sensor_t;

// The memory that a stream borrows: the samples of each channel, and scratch space. That holds one padded window while
// features are computed, and then serves a mixture. An integer build keeps two samples in each float's room.
#define WHITTLE_STREAM_FLOATS(channels, window_max) \
  (WHITTLE_WINDOW_FLOATS(channels, window_max) + WHITTLE_SCRATCH_FLOATS(WHITTLE_TRANSFORM_SIZE(window_max)))
#define WHITTLE_WINDOW_FLOATS(channels, window_max) \
  (((size_t)(channels)*WHITTLE_HELD_SAMPLES(window_max) + WHITTLE_INTEGER) / (1 + WHITTLE_INTEGER))
#define WHITTLE_HELD_SAMPLES(window_max) ((size_t)(window_max) + (WHITTLE_SPREAD - 1))
#if WHITTLE_MIXTURES
#define WHITTLE_SCRATCH_FLOATS(padded) ((padded) > WHITTLE_MIXTURE_FLOATS ? (padded) : WHITTLE_MIXTURE_FLOATS)
#else
#define WHITTLE_SCRATCH_FLOATS(padded) (padded)
#endif

typedef struct {
  whittle_bytes_t label; // The name of a class points into the model's bytes.
  uint8_t class_index;   // WHITTLE_UNKNOWN, with the label "unknown", for input that the model rejects.
  uint8_t confidence;    // Out of 255.
#if WHITTLE_REJECT
  uint16_t anomaly; // In 256ths. From WHITTLE_ANOMALY_UNIT on, the input is unfamiliar. 0 if the model has no radius.
#endif
} whittle_prediction_t;

typedef struct {
  float scale;             // What a raw value is worth.
  whittle_sample_t latest; // Its last raw value that was not missing.
  bool has_latest;
  bool slow;
#if WHITTLE_INTEGER
  uint16_t missing_first; // All of its missing samples lie from here up to `missing_end`, which is 0 without any.
  uint16_t missing_end;
#endif
#if WHITTLE_STATES
  float held_max; // For how many samples `latest` holds, or 0 without a limit.
  uint32_t held;
#endif
} whittle_channel_t;

// A window that is being classified.
typedef struct {
  whittle_progress_t progress;
#if WHITTLE_EVENTS
  bool is_at_rest;
#endif
  float features[WHITTLE_FEATURES_MAX];
} whittle_pending_t;

// Firmware may read `model`, which is all zero until the first swap. The rest is private.
typedef struct {
  whittle_model_t model;
  whittle_sensor_t sensor;
  float *memory;
  const float *scales;
  uint16_t filled;
  uint16_t places[WHITTLE_COLUMNS_MAX]; // For each of the model's columns, its place among the sensor's values.
  whittle_channel_t channels[WHITTLE_CHANNELS_MAX];
#if WHITTLE_SPREAD > 1
  uint8_t lag;
  whittle_pending_t pending;
#endif
#if WHITTLE_SMOOTHING > 1
  whittle_votes_t votes;
#endif
#if WHITTLE_EVENTS
  whittle_events_t events;
#endif
} whittle_stream_t;

// Borrows `memory` and the sensor's names for good. A stream of vectors needs only WHITTLE_MIXTURE_FLOATS, so without
// mixtures give NULL and 0. Fails with WHITTLE_ERROR_BUFFER, or with WHITTLE_ERROR_LIMITS for too many channels or a
// window that no model can have. In an integer build that includes the 0 of vectors.
whittle_status_t whittle_stream_init(whittle_stream_t *stream, const whittle_sensor_t *sensor, float *memory,
                                     size_t memory_floats);

// Says what one raw value of each channel is worth, in the task's unit. These scales then stand in place of any
// model's, and a device sends them with its samples. It borrows them for good, and drops the partial window. None may
// be 0.
void whittle_stream_scale(whittle_stream_t *stream, const float *scales);

// Whether a swap would succeed: WHITTLE_ERROR_CHANNELS when the model reads what the sensor lacks, and
// WHITTLE_ERROR_LIMITS when its window is longer than `window_max`.
whittle_status_t whittle_stream_check(const whittle_stream_t *stream, const whittle_model_t *model);

// Runs this model from the next push on. It copies `*model`, and no longer reads the bytes of the one before. The
// partial window is kept unless the rate or a channel's scale changes. On failure nothing changes.
whittle_status_t whittle_stream_swap(whittle_stream_t *stream, const whittle_model_t *model);

// Whether the running model reads the sensor's value at `place`. What it does not read may be switched off.
bool whittle_stream_needs(const whittle_stream_t *stream, size_t place);

// How many samples after the end of a window its prediction comes. That is WHITTLE_SPREAD − 1, but less than the
// model's hop, and at most a quarter of a second.
static inline uint8_t whittle_stream_lag(const whittle_stream_t *stream) {
#if WHITTLE_SPREAD > 1
  return stream->lag;
#else
  (void)stream;
  return 0;
#endif
}

#if !WHITTLE_INTEGER
// Takes one raw sample, at `model.signal.rate_hz`, or one vector. NaN is a missing value, or no new reading of a slow
// channel. Gives true, and writes `prediction`, when a model is running and this completes a window or is a vector.
bool whittle_stream_push(whittle_stream_t *stream, const float *values, whittle_prediction_t *prediction);
#endif

// The same for a sample of counts. Every int16 is a reading, since sensors saturate at both ends; so bit i of
// `missing` says that channel i has none. Gives false on a stream of vectors.
bool whittle_stream_push_counts(whittle_stream_t *stream, const int16_t *counts, uint64_t missing,
                                whittle_prediction_t *prediction);

// Drops the partial window and any votes, after a gap in the samples. Slow channels keep their last reading.
void whittle_stream_reset(whittle_stream_t *stream);

#if WHITTLE_EVENTS
// Gives true, once, when the last push, reset or swap completed an event. The event of a swap is the old model's, so
// keep that model's bytes until you are done with it.
bool whittle_stream_take_event(whittle_stream_t *stream, whittle_event_t *event);
#endif

#ifdef __cplusplus
}
#endif
#endif
