#include "whittle_window.h"

#include <math.h>

#include "whittle_float.h"
#include "whittle_inline.h"

WHITTLE_INLINE void note_reading(whittle_channel_t *channel, whittle_sample_t raw, bool is_reading) {
  if (is_reading) {
    channel->latest = raw;
    channel->has_latest = true;
  }
#if WHITTLE_STATES
  channel->held = is_reading ? 0 : channel->held + 1;
  if (!is_reading && channel->held_max > 0 && (float)channel->held > channel->held_max) channel->has_latest = false;
#endif
}

#if WHITTLE_INTEGER
// Every int16 is a reading, so a channel notes where its missing samples are, and they repeat the reading before.
static void note_missing(whittle_channel_t *channel, uint16_t at) {
  if (channel->slow && channel->has_latest) return;
  if (channel->missing_end == 0) channel->missing_first = at;
  channel->missing_end = (uint16_t)(at + 1);
}

static uint16_t moved_back(uint16_t place, uint16_t dropped) {
  return place > dropped ? (uint16_t)(place - dropped) : 0;
}

static void note_dropped(whittle_channel_t *channel, uint16_t dropped) {
  channel->missing_first = moved_back(channel->missing_first, dropped);
  channel->missing_end = moved_back(channel->missing_end, dropped);
}

// Counts are scaled only as features are computed, so they hold under any model.
static void revise(whittle_stream_t *stream, size_t place, const whittle_channel_t *before) {
  whittle_channel_t *channel = &stream->channels[place];
  if (channel->slow && !before->slow && channel->has_latest) channel->missing_end = 0;
}

whittle_column_t whittle_window_column(const whittle_stream_t *stream, size_t column) {
  const whittle_channel_t *channel = &stream->channels[stream->places[column]];
  const bool is_missing = channel->missing_end > 0 && channel->missing_first < stream->model.signal.window;
  return (whittle_column_t){whittle_window_samples(stream, stream->places[column]), is_missing ? NAN : channel->scale};
}

void whittle_window_append_counts(whittle_stream_t *stream, const int16_t *counts, uint64_t missing) {
  int16_t *next = whittle_window_samples(stream, 0) + stream->filled;
  const size_t stride = WHITTLE_HELD_SAMPLES(stream->sensor.window_max);
  whittle_channel_t *channel = stream->channels;
  for (size_t place = 0, count = stream->sensor.count; place < count; place++, channel++) {
    const bool is_reading = missing == 0 || !(missing >> place & 1);
    note_reading(channel, counts[place], is_reading);
    next[place * stride] = channel->latest;
    if (!is_reading) note_missing(channel, stream->filled);
  }
}
#else
// A raw value as the window holds it: held if the channel is slow, scaled, and clipped.
static float condition(const whittle_channel_t *channel, float raw) {
  float value = channel->slow && channel->has_latest && whittle_float_is_missing(raw) ? channel->latest : raw;
  if (whittle_float_bits(channel->scale) != whittle_float_bits(1)) value *= channel->scale;
  if (whittle_float_size(value) <= whittle_float_size(WHITTLE_SAMPLE_SIZE_MAX)) return value;
  if (whittle_float_is_missing(value)) return value;
  return value < 0 ? -WHITTLE_SAMPLE_SIZE_MAX : WHITTLE_SAMPLE_SIZE_MAX;
}

static void note_dropped(whittle_channel_t *channel, uint16_t dropped) {
  (void)channel, (void)dropped;
}

// Only a model says that a channel is scaled or slow, so the samples of one that no model has read yet are still raw,
// and can be conditioned now. Samples under another scale cannot be had back exactly, and are dropped.
static void revise(whittle_stream_t *stream, size_t place, const whittle_channel_t *before) {
  const whittle_channel_t *channel = &stream->channels[place];
  if (channel->scale == before->scale && channel->slow == before->slow) return;
  if (before->scale != 1) stream->filled = 0;
  float *samples = whittle_window_samples(stream, place);
  for (size_t at = 0; at < stream->filled; at++) samples[at] = condition(channel, samples[at]);
}

whittle_column_t whittle_window_column(const whittle_stream_t *stream, size_t column) {
  return whittle_window_samples(stream, stream->places[column]);
}

void whittle_window_append(whittle_stream_t *stream, const float *values) {
  for (size_t place = 0; place < stream->sensor.count; place++) {
    whittle_channel_t *channel = &stream->channels[place];
    note_reading(channel, values[place], !whittle_float_is_missing(values[place]));
    whittle_window_samples(stream, place)[stream->filled] = condition(channel, values[place]);
  }
}

void whittle_window_append_counts(whittle_stream_t *stream, const int16_t *counts, uint64_t missing) {
  float values[WHITTLE_CHANNELS_MAX];
  for (size_t place = 0; place < stream->sensor.count; place++, missing >>= 1)
    values[place] = missing & 1 ? NAN : (float)counts[place];
  whittle_window_append(stream, values);
}
#endif

void whittle_window_keep_newest(whittle_stream_t *stream, uint16_t count) {
  if (count > stream->filled) count = stream->filled;
  const uint16_t dropped = (uint16_t)(stream->filled - count);
  for (size_t place = 0; place < stream->sensor.count; place++) {
    whittle_sample_t *samples = whittle_window_samples(stream, place);
    for (size_t at = 0; at < count; at++) samples[at] = samples[at + dropped];
    note_dropped(&stream->channels[place], count > 0 ? dropped : UINT16_MAX);
  }
  stream->filled = count;
}

void whittle_window_adopt(whittle_stream_t *stream, const whittle_signal_t *signal, size_t column) {
  whittle_channel_t *channel = &stream->channels[stream->places[column]];
  const whittle_channel_t before = *channel;
  if (!stream->scales) channel->scale = whittle_signal_scale(signal, column);
  const float hold_s = WHITTLE_IS_PACKED(signal->format) ? whittle_signal_hold_s(signal, column) : 0;
  channel->slow = hold_s > 0 || whittle_signal_channel_rate_hz(signal, column) < signal->rate_hz;
#if WHITTLE_STATES
  channel->held_max = hold_s > 0 ? hold_s * signal->rate_hz : 0;
#endif
  revise(stream, stream->places[column], &before);
}

#if WHITTLE_EVENTS
float whittle_window_range(const whittle_stream_t *stream, size_t column) {
  const size_t place = stream->places[column];
  const whittle_sample_t *samples = whittle_window_samples(stream, place);
#if WHITTLE_INTEGER
  int16_t low = INT16_MAX, high = INT16_MIN;
  const float unit = fabsf(stream->channels[place].scale);
#else
  float low = INFINITY, high = -INFINITY;
  const float unit = 1;
#endif
  for (size_t at = 0; at < stream->model.signal.window; at++) {
    if (samples[at] < low) low = samples[at];
    if (samples[at] > high) high = samples[at];
  }
  return high > low ? ((float)high - (float)low) * unit : 0;
}
#endif
