#include "whittle_stream.h"

#include "whittle_float.h"
#include "whittle_window.h"

#define LAG_MAX_S 0.25f

static bool takes_vectors(const whittle_stream_t *stream) {
  return !WHITTLE_INTEGER && stream->sensor.window_max == 0;
}

whittle_status_t whittle_stream_init(whittle_stream_t *stream, const whittle_sensor_t *sensor, float *memory,
                                     size_t memory_floats) {
  const size_t window_max = sensor->window_max;
  *stream = (whittle_stream_t){.memory = memory};
  size_t window_floats = 0;
  if (window_max > 0 || WHITTLE_INTEGER) {
    if (window_max < WHITTLE_WINDOW_MIN || window_max > WHITTLE_WINDOW_MAX) return WHITTLE_ERROR_LIMITS;
    if (sensor->count > WHITTLE_CHANNELS_MAX) return WHITTLE_ERROR_LIMITS;
    window_floats = WHITTLE_WINDOW_FLOATS(sensor->count, window_max);
    if (memory_floats < window_floats + whittle_transform_size(window_max)) return WHITTLE_ERROR_BUFFER;
  }
#if WHITTLE_MIXTURES
  if (memory_floats < window_floats + WHITTLE_MIXTURE_FLOATS) return WHITTLE_ERROR_BUFFER;
#endif
  stream->sensor = *sensor;
  for (size_t place = 0; place < WHITTLE_CHANNELS_MAX; place++) stream->channels[place].scale = 1;
  return WHITTLE_OK;
}

void whittle_stream_scale(whittle_stream_t *stream, const float *scales) {
  if (takes_vectors(stream)) return;
  whittle_stream_reset(stream);
  stream->scales = scales;
  for (size_t place = 0; place < stream->sensor.count; place++) stream->channels[place].scale = scales[place];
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

#if WHITTLE_SPREAD > 1
static uint8_t lag_of(const whittle_signal_t *signal) {
  uint8_t lag = 0;
  while (lag + 1 < WHITTLE_SPREAD && lag + 1u < signal->hop && (float)(lag + 1) <= LAG_MAX_S * signal->rate_hz) lag++;
  return lag;
}
#endif

whittle_status_t whittle_stream_swap(whittle_stream_t *stream, const whittle_model_t *model) {
  const whittle_status_t status = whittle_stream_check(stream, model);
  if (status != WHITTLE_OK) return status;
  end_votes(stream);
  for (size_t column = 0; column < model->column_count; column++) {
    stream->places[column] = place_of(&stream->sensor, model, column);
  }
  if (!takes_vectors(stream)) {
    const bool same_rate = model->signal.rate_hz == stream->model.signal.rate_hz;
    whittle_window_keep_newest(stream, same_rate ? (uint16_t)(model->signal.window - 1) : 0);
    for (size_t column = 0; column < model->column_count; column++)
      whittle_window_adopt(stream, &model->signal, column);
  }
#if WHITTLE_SPREAD > 1
  stream->lag = lag_of(&model->signal);
#endif
  stream->model = *model;
  return WHITTLE_OK;
}

bool whittle_stream_needs(const whittle_stream_t *stream, size_t place) {
  for (size_t column = 0; column < stream->model.column_count; column++) {
    if (stream->places[column] == place) return true;
  }
  return false;
}

static whittle_decision_t classify(const whittle_stream_t *stream, const float *features) {
  return whittle_classify(&stream->model.classifier, features,
                          WHITTLE_MIXTURES ? whittle_window_scratch(stream) : NULL);
}

static void announce(whittle_stream_t *stream, whittle_decision_t decision, whittle_prediction_t *prediction) {
#if WHITTLE_SMOOTHING > 1
  decision = whittle_smooth(&stream->votes, decision);
#endif
#if WHITTLE_REJECT
  prediction->anomaly = decision.anomaly;
#endif
  prediction->label = whittle_model_class_name(&stream->model, decision.class_index);
  prediction->class_index = decision.class_index;
  prediction->confidence = decision.confidence;
}

static void compute(const whittle_stream_t *stream, whittle_pending_t *pending, size_t due) {
  whittle_column_t columns[WHITTLE_CHANNELS_MAX];
  for (size_t column = 0; column < stream->model.column_count; column++) {
    columns[column] = whittle_window_column(stream, column);
  }
  whittle_features_continue(&stream->model.signal, columns, whittle_window_scratch(stream), pending->features,
                            &pending->progress, due);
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

// Does the share of a window's work that falls to the push `since` samples after its end. The last share decides.
static bool work_on_window(whittle_stream_t *stream, whittle_pending_t *pending, unsigned since,
                           whittle_decision_t *decision) {
  const whittle_model_t *model = &stream->model;
  const unsigned lag = whittle_stream_lag(stream);
  if (since == 0) pending->progress.stage = pending->progress.computed = 0;
#if WHITTLE_EVENTS
  // A window at rest is background, and needs no features.
  if (since == 0) pending->is_at_rest = is_at_rest(stream);
  if (pending->is_at_rest) {
    *decision = (whittle_decision_t){.class_index = model->detector.background, .confidence = UINT8_MAX};
    return since == lag;
  }
#endif
  compute(stream, pending, (size_t)((uint32_t)model->feature_count * (since + 1) / (lag + 1)));
  if (since == lag) *decision = classify(stream, pending->features);
  return since == lag;
}

// Ends a sample, once each of its channels has been appended.
static bool advance(whittle_stream_t *stream, whittle_prediction_t *prediction) {
  const whittle_signal_t *signal = &stream->model.signal;
  if (signal->window == 0 || ++stream->filled < signal->window) return false;
  const uint16_t since = WHITTLE_SPREAD > 1 ? (uint16_t)(stream->filled - signal->window) : 0;
#if WHITTLE_SPREAD > 1
  whittle_pending_t *pending = &stream->pending;
#else
  whittle_pending_t pending[1];
#endif
  whittle_decision_t decision;
  if (!work_on_window(stream, pending, since, &decision)) return false;
#if WHITTLE_EVENTS
  if (whittle_model_detects_events(&stream->model))
    whittle_events_step(&stream->events, &stream->model, decision, since);
#endif
  announce(stream, decision, prediction);
  whittle_window_keep_newest(stream, (uint16_t)(stream->filled - signal->hop));
  return true;
}

#if !WHITTLE_INTEGER
static bool push_vector(whittle_stream_t *stream, const float *vector, whittle_prediction_t *prediction) {
  const size_t count = stream->model.column_count;
  if (count == 0) return false;
  float features[WHITTLE_FEATURES_MAX];
  for (size_t column = 0; column < count; column++) features[column] = vector[stream->places[column]];
  announce(stream, classify(stream, features), prediction);
  return true;
}

bool whittle_stream_push(whittle_stream_t *stream, const float *values, whittle_prediction_t *prediction) {
  if (takes_vectors(stream)) return push_vector(stream, values, prediction);
  whittle_window_append(stream, values);
  return advance(stream, prediction);
}
#endif

bool whittle_stream_push_counts(whittle_stream_t *stream, const int16_t *counts, uint64_t missing,
                                whittle_prediction_t *prediction) {
  if (takes_vectors(stream)) return false;
  whittle_window_append_counts(stream, counts, missing);
  return advance(stream, prediction);
}

void whittle_stream_reset(whittle_stream_t *stream) {
  end_votes(stream);
  whittle_window_keep_newest(stream, 0);
}

#if WHITTLE_EVENTS
bool whittle_stream_take_event(whittle_stream_t *stream, whittle_event_t *event) {
  if (stream->events.found.count == 0) return false;
  *event = stream->events.found;
  stream->events.found.count = 0;
  return true;
}
#endif
