#include "whittle_window.h"

#include <math.h>

float whittle_window_range(const whittle_stream_t *stream, size_t column) {
  const float *samples = stream->memory + (size_t)stream->places[column] * stream->sensor.window_max;
  float low = INFINITY;
  float high = -INFINITY;
  for (size_t at = 0; at < stream->filled; at++) {
    if (samples[at] < low) low = samples[at];
    if (samples[at] > high) high = samples[at];
  }
  return high > low ? high - low : 0;
}
