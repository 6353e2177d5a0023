#include "whittle_source.h"

#if !WHITTLE_INTEGER

#include <math.h>

static float norm(float x, float y, float z) {
  return sqrtf(x * x + y * y + z * z);
}

// Along the mean of the gravity sensor, or zeros when that mean is zero.
static void find_up(float *up, const whittle_signal_t *signal, const whittle_column_t *columns) {
  for (size_t axis = 0; axis < WHITTLE_AXES; axis++) {
    const float *samples = columns[signal->magnitudes[WHITTLE_AXES * (size_t)signal->gravity + axis]];
    float sum = 0;
    for (size_t at = 0; at < signal->window; at++) sum += samples[at];
    up[axis] = sum;
  }
  const float length = norm(up[0], up[1], up[2]);
  for (size_t axis = 0; axis < WHITTLE_AXES; axis++) up[axis] = length == 0 ? 0 : up[axis] / length;
}

void whittle_source_open(whittle_source_t *source, const whittle_signal_t *signal, const whittle_column_t *columns,
                         size_t index) {
  if (index < signal->channel_count) {
    source->x = columns[index];
    source->y = NULL;
    return;
  }
  const uint8_t *axes = whittle_source_axes(signal, index, &source->derivation);
  source->x = columns[axes[0]];
  source->y = columns[axes[1]];
  source->z = columns[axes[2]];
  if (source->derivation != WHITTLE_MAGNITUDE) find_up(source->up, signal, columns);
}

float whittle_source_derive(const whittle_source_t *source, size_t at) {
  const float x = source->x[at];
  const float y = source->y[at];
  const float z = source->z[at];
  if (WHITTLE_FORMAT_MAX == 1 || source->derivation == WHITTLE_MAGNITUDE) return norm(x, y, z);
  const float *up = source->up;
  const float along = x * up[0] + y * up[1] + z * up[2];
  if (source->derivation == WHITTLE_VERTICAL) return along;
  return norm(x - along * up[0], y - along * up[1], z - along * up[2]);
}

#endif
