#include "whittle_stream.h"

#include <math.h>

#include "whittle_features.h"
#include "whittle_float.h"
#include "whittle_window.h"

static bool takes_vectors(const whittle_stream_t *stream) {
  return stream->sensor.window_max == 0;
}

// The memory holds one channel after another. After the last comes the scratch space.
static float *samples_of(const whittle_stream_t *stream, size_t place) {
  return stream->memory + place * stream->sensor.window_max;
}

whittle_status_t whittle_stream_init(whittle_stream_t *stream, const whittle_sensor_t *sensor, float *memory,
                                     size_t memory_floats) {
  const size_t window_max = sensor->window_max;
  *stream = (whittle_stream_t){.memory = memory};
  if (window_max > 0) {
    if (window_max < WHITTLE_WINDOW_MIN || window_max > WHITTLE_WINDOW_MAX) return WHITTLE_ERROR_LIMITS;
    if (sensor->count > WHITTLE_CHANNELS_MAX) return WHITTLE_ERROR_LIMITS;
    if (memory_floats < sensor->count * window_max + whittle_transform_size(window_max)) return WHITTLE_ERROR_BUFFER;
  }
#if WHITTLE_MIXTURES
  if (memory_floats < sensor->count * window_max + WHITTLE_MIXTURE_FLOATS) return WHITTLE_ERROR_BUFFER;
#endif
  stream->sensor = *sensor;
  for (size_t place = 0; place < WHITTLE_CHANNELS_MAX; place++) {
    stream->channels[place] = (whittle_channel_t){.scale = 1, .latest = NAN};
  }
  return WHITTLE_OK;
}

// Where a model's column is among the sensor's values. Gives the sensor's `count` when it is not there.
static uint16_t place_of(const whittle_sensor_t *sensor, const whittle_model_t *model, size_t column) {
  if (!sensor->names) return model->width == sensor->count ? whittle_model_column_index(model, column) : sensor->count;
  const whittle_bytes_t name = whittle_model_column_name(model, column);
  uint16_t place = 0;
  while (place < sensor->count && !whittle_bytes_equal_text(name, sensor->names[place])) place++;
  return place;
}

whittle_status_t whittle_stream_check(const whittle_stream_t *stream, const whittle_model_t *model) {
  if (takes_vectors(stream) != (model->signal.window == 0)) return WHITTLE_ERROR_CHANNELS;
  for (size_t column = 0; column < model->column_count; column++) {
    if (place_of(&stream->sensor, model, column) == stream->sensor.count) return WHITTLE_ERROR_CHANNELS;
  }
  return model->signal.window <= stream->sensor.window_max ? WHITTLE_OK : WHITTLE_ERROR_LIMITS;
}

// A raw value as the window holds it: held if the channel is slow, scaled, and clipped.
static float condition(const whittle_channel_t *channel, float raw) {
  float value = channel->slow && whittle_float_is_missing(raw) ? channel->latest : raw;
  if (whittle_float_bits(channel->scale) != whittle_float_bits(1)) value *= channel->scale;
  if (whittle_float_size(value) <= whittle_float_size(WHITTLE_SAMPLE_SIZE_MAX)) return value;
  if (whittle_float_is_missing(value)) return value;
  return value < 0 ? -WHITTLE_SAMPLE_SIZE_MAX : WHITTLE_SAMPLE_SIZE_MAX;
}

static void keep_newest(whittle_stream_t *stream, uint16_t count) {
  if (stream->filled <= count) return;
  const size_t dropped = (size_t)(stream->filled - count);
  for (size_t place = 0; place < stream->sensor.count; place++) {
    float *samples = samples_of(stream, place);
    for (size_t at = 0; at < count; at++) samples[at] = samples[at + dropped];
  }
  stream->filled = count;
}

// Only a model says that a channel is scaled or slow, so the samples of one that no model has read yet are still raw,
// and can be conditioned now. Samples under another scale cannot be had back exactly, and are dropped.
static void adopt_traits(whittle_stream_t *stream, const whittle_signal_t *signal, size_t column) {
  whittle_channel_t *channel = &stream->channels[stream->places[column]];
  const whittle_channel_t before = *channel;
  channel->scale = whittle_signal_scale(signal, column);
  const float hold_s = WHITTLE_IS_PACKED(signal->format) ? whittle_signal_hold_s(signal, column) : 0;
  channel->slow = hold_s > 0 || whittle_signal_channel_rate_hz(signal, column) < signal->rate_hz;
#if WHITTLE_STATES
  channel->held_max = hold_s > 0 ? hold_s * signal->rate_hz : 0;
#endif
  if (channel->scale == before.scale && channel->slow == before.slow) return;
  if (before.scale != 1) stream->filled = 0;
  float *samples = samples_of(stream, stream->places[column]);
  for (size_t at = 0; at < stream->filled; at++) samples[at] = condition(channel, samples[at]);
}

// Before a gap, or another model: no later window votes with the earlier ones.
static void end_votes(whittle_stream_t *stream) {
  (void)stream;
#if WHITTLE_SMOOTHING > 1
  stream->votes.count = 0;
#endif
#if WHITTLE_EVENTS
  const whittle_signal_t *signal = &stream->model.signal;
  whittle_events_finish(&stream->events, &stream->model, (uint16_t)(stream->filled + signal->hop - signal->window));
#endif
}

whittle_status_t whittle_stream_swap(whittle_stream_t *stream, const whittle_model_t *model) {
  const whittle_status_t status = whittle_stream_check(stream, model);
  if (status != WHITTLE_OK) return status;
  end_votes(stream);
  for (size_t column = 0; column < model->column_count; column++) {
    stream->places[column] = place_of(&stream->sensor, model, column);
  }
  if (!takes_vectors(stream)) {
    const bool same_rate = model->signal.rate_hz == stream->model.signal.rate_hz;
    keep_newest(stream, same_rate ? (uint16_t)(model->signal.window - 1) : 0);
    for (size_t column = 0; column < model->column_count; column++) adopt_traits(stream, &model->signal, column);
  }
  stream->model = *model;
  return WHITTLE_OK;
}

bool whittle_stream_needs(const whittle_stream_t *stream, size_t place) {
  for (size_t column = 0; column < stream->model.column_count; column++) {
    if (stream->places[column] == place) return true;
  }
  return false;
}

// Classifies `vector` or, without one, the window.
static whittle_decision_t classify(whittle_stream_t *stream, const float *vector) {
  const whittle_model_t *model = &stream->model;
  float features[WHITTLE_FEATURES_MAX];
  if (vector) {
    for (size_t column = 0; column < model->column_count; column++) features[column] = vector[stream->places[column]];
  } else {
    const float *channels[WHITTLE_CHANNELS_MAX];
    for (size_t column = 0; column < model->column_count; column++) {
      channels[column] = samples_of(stream, stream->places[column]);
    }
    whittle_features_compute(&model->signal, channels, samples_of(stream, stream->sensor.count), features);
  }
  float *scratch = WHITTLE_MIXTURES ? samples_of(stream, stream->sensor.count) : NULL;
  return whittle_classify(&model->classifier, features, scratch);
}

#if WHITTLE_EVENTS
static bool is_at_rest(const whittle_stream_t *stream) {
  const uint8_t *rest = stream->model.detector.rest;
  if (!rest) return false;
  for (size_t column = 0; column < stream->model.column_count; column++) {
    if (whittle_window_range(stream, column) > whittle_float_at(rest, column)) return false;
  }
  return true;
}
#endif

// A window at rest is background, and needs no features.
static whittle_decision_t decide(whittle_stream_t *stream, const float *vector) {
#if WHITTLE_EVENTS
  const whittle_model_t *model = &stream->model;
  if (whittle_model_detects_events(model)) {
    const whittle_decision_t resting = {.class_index = model->detector.background, .confidence = UINT8_MAX};
    const whittle_decision_t decision = is_at_rest(stream) ? resting : classify(stream, NULL);
    whittle_events_step(&stream->events, model, decision);
    return decision;
  }
#endif
  return classify(stream, vector);
}

static void predict(whittle_stream_t *stream, const float *vector, whittle_prediction_t *prediction) {
  const whittle_model_t *model = &stream->model;
  whittle_decision_t decision = decide(stream, vector);
#if WHITTLE_SMOOTHING > 1
  decision = whittle_smooth(&stream->votes, decision);
#endif
#if WHITTLE_REJECT
  prediction->anomaly = decision.anomaly;
#endif
  prediction->label = whittle_model_class_name(model, decision.class_index);
  prediction->class_index = decision.class_index;
  prediction->confidence = decision.confidence;
}

static void append(whittle_stream_t *stream, size_t place, float raw) {
  whittle_channel_t *channel = &stream->channels[place];
  if (!whittle_float_is_missing(raw)) channel->latest = raw;
#if WHITTLE_STATES
  channel->held = whittle_float_is_missing(raw) ? channel->held + 1 : 0;
  if (channel->held_max > 0 && (float)channel->held > channel->held_max) channel->latest = NAN;
#endif
  samples_of(stream, place)[stream->filled] = condition(channel, raw);
}

// Ends a sample, once each of its channels has been appended.
static bool advance(whittle_stream_t *stream, whittle_prediction_t *prediction) {
  const whittle_signal_t *signal = &stream->model.signal;
  if (signal->window == 0 || ++stream->filled < signal->window) return false;
  predict(stream, NULL, prediction);
  keep_newest(stream, (uint16_t)(signal->window - signal->hop));
  return true;
}

bool whittle_stream_push(whittle_stream_t *stream, const float *values, whittle_prediction_t *prediction) {
  if (takes_vectors(stream)) {
    const bool running = stream->model.column_count > 0;
    if (running) predict(stream, values, prediction);
    return running;
  }
  for (size_t place = 0; place < stream->sensor.count; place++) append(stream, place, values[place]);
  return advance(stream, prediction);
}

bool whittle_stream_push_counts(whittle_stream_t *stream, const int16_t *counts, uint64_t missing,
                                whittle_prediction_t *prediction) {
  if (takes_vectors(stream)) return false;
  for (size_t place = 0; place < stream->sensor.count; place++, missing >>= 1) {
    append(stream, place, missing & 1 ? NAN : (float)counts[place]);
  }
  return advance(stream, prediction);
}

void whittle_stream_reset(whittle_stream_t *stream) {
  end_votes(stream);
  stream->filled = 0;
}

#if WHITTLE_EVENTS
bool whittle_stream_take_event(whittle_stream_t *stream, whittle_event_t *event) {
  if (stream->events.found.count == 0) return false;
  *event = stream->events.found;
  stream->events.found.count = 0;
  return true;
}
#endif
