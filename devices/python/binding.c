// What ctypes cannot do well: it would have to repeat the layout of the runtime's structures. Here they are allocated
// and filled in, and Python holds only a pointer. whittle_edge/_native.py is the other end.
#include <stdlib.h>

#include "whittle.h"

#define PACKET_BYTES 65535
#define SLOT_BYTES WHITTLE_SLOT_BYTES(4u << 20)
#define FRAME_SECONDS 0.5f
#define FRAME_LENGTH_MAX 4096

typedef enum { PREDICTION, EVENT, CHANGE } finding_t;
typedef void (*report_t)(finding_t finding, const uint8_t *label, size_t size, uint8_t confidence, uint32_t count);

// A pointer to it is also one to its device. A model on its own uses only that device's stream.
typedef struct {
  whittle_device_t device;
  whittle_config_t config;
  whittle_states_t states;
  report_t report;
  bool is_device;
} binding_t;

typedef struct {
  const uint8_t *bytes;
  uint32_t size, release, width, window, hop, class_count, column_count;
  float rate_hz;
} summary_t;

binding_t *binding_new(report_t report) {
  binding_t *binding = calloc(1, sizeof *binding);
  if (binding) binding->report = report;
  return binding;
}

void binding_free(binding_t *binding) {
  const whittle_config_t *config = &binding->config;
  free(config->sampling.memory);
  free(config->sampling.rows);
  free(config->transport.buffer);
  free((void *)config->storage.slots[0]);
  free(binding);
}

static bool lend_memory(whittle_config_t *config) {
  const whittle_sensor_t *sensor = &config->sensor;
  config->sampling.memory_floats =
      sensor->window_max > 0 ? WHITTLE_STREAM_FLOATS(sensor->count, sensor->window_max) : WHITTLE_MIXTURE_FLOATS;
  config->sampling.memory = calloc(config->sampling.memory_floats, sizeof(float));
  return config->sampling.memory != NULL;
}

// Borrows the bytes for good.
whittle_status_t binding_open_model(binding_t *binding, const uint8_t *bytes, size_t size) {
  whittle_config_t *config = &binding->config;
  whittle_stream_t *stream = &binding->device.stream;
  whittle_model_t model;
  whittle_status_t status = whittle_model_open(&model, bytes, size);
  if (status != WHITTLE_OK) return status;
  config->sensor = (whittle_sensor_t){NULL, model.width, model.signal.window};
  if (!lend_memory(config)) return WHITTLE_ERROR_BUFFER;
  status = whittle_stream_init(stream, &config->sensor, config->sampling.memory, config->sampling.memory_floats);
  return status == WHITTLE_OK ? whittle_stream_swap(stream, &model) : status;
}

static void report_event(void *context, const whittle_event_t *event) {
  ((binding_t *)context)->report(EVENT, event->label.data, event->label.size, event->confidence, event->count);
}

// Borrows all that it is given for good. With a rate of 0 the device pushes vectors.
whittle_status_t binding_open_device(binding_t *binding, const whittle_identity_t *identity, const char *const *names,
                                     uint16_t count, float rate_hz, const whittle_trust_t *trust,
                                     bool (*publish)(void *, const char *, const uint8_t *, size_t), uint32_t boot) {
  const float frame_length = rate_hz * FRAME_SECONDS + 1;
  const uint16_t length = frame_length < FRAME_LENGTH_MAX ? (uint16_t)frame_length : FRAME_LENGTH_MAX;
  uint8_t *slots = calloc(2, SLOT_BYTES);
  if (!slots) return WHITTLE_ERROR_BUFFER;
  whittle_config_t *config = &binding->config;
  *config = (whittle_config_t){
      .identity = *identity,
      .sensor = {names, count, rate_hz > 0 ? WHITTLE_WINDOW_MAX : 0},
      .sampling = {.rate_hz = rate_hz, .rows = calloc(length, count * sizeof(float)), .length = length},
      .transport = {publish, NULL, malloc(PACKET_BYTES), PACKET_BYTES},
      .storage = {.slots = {slots, slots + SLOT_BYTES}, .slot_bytes = SLOT_BYTES},
      .trust = *trust,
      .listener = {report_event, binding},
  };
  if (!config->sampling.rows || !config->transport.buffer || !lend_memory(config)) return WHITTLE_ERROR_BUFFER;
  binding->is_device = true;
  return whittle_device_init(&binding->device, config, boot);
}

static void collect_event(binding_t *binding) {
  whittle_event_t event;
  if (whittle_stream_take_event(&binding->device.stream, &event)) report_event(binding, &event);
}

void binding_push(binding_t *binding, const float *values, uint32_t time_ms) {
  whittle_stream_t *stream = &binding->device.stream;
  whittle_prediction_t prediction;
  if (binding->is_device ? !whittle_device_push(&binding->device, values, time_ms, &prediction)
                         : !whittle_stream_push(stream, values, &prediction)) {
    return;
  }
  binding->report(PREDICTION, prediction.label.data, prediction.label.size, prediction.confidence, 0);
  collect_event(binding);
  whittle_change_t change;
  if (whittle_states_take(&binding->states, &stream->model, &prediction, time_ms, &change)) {
    binding->report(CHANGE, change.label.data, change.label.size, 0, 0);
  }
}

void binding_interrupt(binding_t *binding) {
  if (binding->is_device) whittle_device_pause(&binding->device);
  else whittle_stream_reset(&binding->device.stream);
  collect_event(binding);
  whittle_states_interrupt(&binding->states);
}

summary_t binding_summary(const binding_t *binding) {
  const whittle_model_t *model = &binding->device.stream.model;
  return (summary_t){model->bytes.data,  (uint32_t)model->bytes.size, model->envelope.number,
                     model->width,       model->signal.window,        model->signal.hop,
                     model->class_count, model->column_count,         model->signal.rate_hz};
}

whittle_bytes_t binding_class_name(const binding_t *binding, size_t index) {
  return whittle_model_class_name(&binding->device.stream.model, index);
}

whittle_bytes_t binding_column_name(const binding_t *binding, size_t column) {
  return whittle_model_column_name(&binding->device.stream.model, column);
}

uint16_t binding_column_index(const binding_t *binding, size_t column) {
  return whittle_model_column_index(&binding->device.stream.model, column);
}

whittle_status_t binding_refusal(const binding_t *binding) {
  return binding->device.update.refusal;
}

// Why a message was last lost, which is then forgotten.
whittle_status_t binding_take_failure(binding_t *binding) {
  const whittle_status_t failure = binding->device.failure;
  binding->device.failure = WHITTLE_OK;
  return failure;
}

// Of a message from WHITTLE_ROUTE_ERRORS.
whittle_bytes_t binding_error_text(const uint8_t *payload, size_t size) {
  return whittle_find_text(payload, size, "error");
}
