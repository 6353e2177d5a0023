// The samples that a stream holds: floats in their unit, or in an integer build raw counts. Only the runtime calls
// these.
#ifndef WHITTLE_WINDOW_H
#define WHITTLE_WINDOW_H

#include "whittle_stream.h"

// The memory holds one channel after another. After the last comes the scratch space.
static inline whittle_sample_t *whittle_window_samples(const whittle_stream_t *stream, size_t place) {
  return (whittle_sample_t *)stream->memory + place * WHITTLE_HELD_SAMPLES(stream->sensor.window_max);
}

static inline float *whittle_window_scratch(const whittle_stream_t *stream) {
  const size_t window_max = stream->sensor.window_max;
  return window_max == 0 ? stream->memory : stream->memory + WHITTLE_WINDOW_FLOATS(stream->sensor.count, window_max);
}

// These write the next sample, which `filled` does not count yet.
void whittle_window_append_counts(whittle_stream_t *stream, const int16_t *counts, uint64_t missing);
#if !WHITTLE_INTEGER
void whittle_window_append(whittle_stream_t *stream, const float *values);
#endif

void whittle_window_keep_newest(whittle_stream_t *stream, uint16_t count);

// Takes over what a model says of one of its columns: its scale, and whether it keeps its last reading.
void whittle_window_adopt(whittle_stream_t *stream, const whittle_signal_t *signal, size_t column);

// One of the running model's columns, over the window that starts with the oldest sample.
whittle_column_t whittle_window_column(const whittle_stream_t *stream, size_t column);

// Its highest sample less its lowest, in the channel's unit. Missing samples are passed over, and with no others it is
// 0.
float whittle_window_range(const whittle_stream_t *stream, size_t column);

#endif
