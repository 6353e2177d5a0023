#include "whittle_device.h"

#include <string.h>

#include "whittle_occurrences.h"

#define PACKET_BYTES_MIN 128
// How late a sample may be, beyond one more period, and still follow the one before.
#define JITTER_MS 25

static bool takes_vectors(const whittle_config_t *config) {
  return config->sensor.window_max == 0;
}

static void note(whittle_device_t *device, whittle_status_t sent) {
  if (sent != WHITTLE_OK) device->failure = sent;
}

static void note_heard(whittle_device_t *device, bool is_heard) {
#if WHITTLE_DETECTS
  device->is_heard = is_heard;
#else
  (void)device, (void)is_heard;
#endif
}

static void note_samples(whittle_device_t *device, whittle_status_t sent) {
  note(device, sent);
  note_heard(device, sent == WHITTLE_OK);
}

whittle_status_t whittle_device_init(whittle_device_t *device, const whittle_config_t *config, uint32_t boot) {
  const whittle_sampling_t *sampling = &config->sampling;
  const bool samples_are_described = sampling->rate_hz > 0 && (!sampling->rows || sampling->length > 0);
  if (!takes_vectors(config) && !samples_are_described) return WHITTLE_ERROR_ARGUMENT;
  if (WHITTLE_INTEGER && sampling->format != WHITTLE_FORMAT_INT16) return WHITTLE_ERROR_ARGUMENT;
  if (config->transport.packet_bytes_max < PACKET_BYTES_MIN) return WHITTLE_ERROR_ARGUMENT;

  memset(device, 0, sizeof *device);
  device->config = config;
  device->sends_samples = true;
#if WHITTLE_DETECTS
  device->sends_occurrences = true;
#endif
  device->sender = (whittle_sender_t){&config->identity, &config->transport, boot, 0};
  const whittle_status_t status =
      whittle_stream_init(&device->stream, &config->sensor, sampling->memory, sampling->memory_floats);
  if (status != WHITTLE_OK) return status;
  return whittle_update_init(&device->update, &device->stream, &config->identity, &config->storage, &config->trust);
}

static void ask_for_chunk(whittle_device_t *device, uint32_t now_ms) {
  device->asked_ms = now_ms;
  note(device, whittle_send_chunk_request(&device->sender, device->update.release, device->update.received));
}

static void report_release(whittle_device_t *device, whittle_status_t refusal) {
  const whittle_update_t *update = &device->update;
  note(device, whittle_send_release(&device->sender, whittle_update_running(update), refusal, update->release));
}

void whittle_device_greet(whittle_device_t *device, uint32_t now_ms) {
  const uint32_t *running = whittle_update_running(&device->update);
  device->greeted_ms = now_ms;
  note(device, whittle_send_hello(&device->sender, &device->config->sensor, running, WHITTLE_DELIVERY_CHUNKS));
  report_release(device, WHITTLE_OK);
  if (whittle_update_is_incomplete(&device->update)) ask_for_chunk(device, now_ms);
  whittle_occurrences_send(device);
}

whittle_outcome_t whittle_device_receive(whittle_device_t *device, const uint8_t *payload, size_t size,
                                         uint32_t now_ms) {
  const whittle_outcome_t outcome = whittle_update_chunk(&device->update, payload, size);
  if (outcome == WHITTLE_UPDATE_INCOMPLETE) ask_for_chunk(device, now_ms);
  else if (outcome != WHITTLE_UPDATE_IGNORED) report_release(device, device->update.refusal);
  whittle_occurrences_collect(device);
  return outcome;
}

void whittle_device_tick(whittle_device_t *device, uint32_t now_ms) {
  if (now_ms - device->greeted_ms >= WHITTLE_GREETING_MS) whittle_device_greet(device, now_ms);
  if (whittle_update_is_incomplete(&device->update) && now_ms - device->asked_ms >= WHITTLE_RETRY_MS) {
    ask_for_chunk(device, now_ms);
  }
  whittle_occurrences_send(device);
}

float whittle_device_rate_hz(const whittle_device_t *device) {
  const float wanted_hz = device->stream.model.signal.rate_hz;
  return wanted_hz > 0 ? wanted_hz : device->config->sampling.rate_hz;
}

void whittle_device_flush(whittle_device_t *device) {
  if (device->frame_length == 0) return;
  const whittle_config_t *config = device->config;
  const whittle_frame_t frame = {
      .channels = config->sensor.names,
      .channel_count = (uint8_t)config->sensor.count,
      .format = config->sampling.format,
      .samples = config->sampling.rows,
      .length = device->frame_length,
      .time_ms = device->frame_ms,
      .rate_hz = device->frame_rate_hz,
      .scales = device->stream.scales,
      .label = device->label,
  };
  device->frame_length = 0;
  note_samples(device, whittle_send_frame(&device->sender, &frame));
}

void whittle_device_pause(whittle_device_t *device) {
  whittle_device_flush(device);
  whittle_stream_reset(&device->stream);
  whittle_occurrences_collect(device);
}

// Every packet carries the label, because one message that announced it could be lost.
void whittle_device_label(whittle_device_t *device, const char *label) {
  if (label != device->label) whittle_device_flush(device);
  device->label = label;
}

static void add_to_frame(whittle_device_t *device, const void *sample, uint32_t time_ms) {
  const whittle_sampling_t *sampling = &device->config->sampling;
  const size_t value_bytes = sampling->format == WHITTLE_FORMAT_INT16 ? sizeof(int16_t) : sizeof(float);
  const size_t row_bytes = value_bytes * device->config->sensor.count;
  if (device->frame_length == 0) device->frame_ms = time_ms;
  memcpy((uint8_t *)sampling->rows + device->frame_length * row_bytes, sample, row_bytes);
  if (++device->frame_length == sampling->length) whittle_device_flush(device);
}

static bool push_to_stream(whittle_device_t *device, const void *values, whittle_prediction_t *prediction) {
#if !WHITTLE_INTEGER
  if (takes_vectors(device->config) || device->config->sampling.format != WHITTLE_FORMAT_INT16) {
    return whittle_stream_push(&device->stream, values, prediction);
  }
#endif
  return whittle_stream_push_counts(&device->stream, values, 0, prediction);
}

// With a prediction, moves `time_ms` back to the start of its window.
static bool push_sample(whittle_device_t *device, const void *sample, uint32_t *time_ms,
                        whittle_prediction_t *prediction) {
  const whittle_sampling_t *sampling = &device->config->sampling;
  const float rate_hz = whittle_device_rate_hz(device);
  const float period_ms = 1000 / rate_hz;
  const bool after_gap = (float)(*time_ms - device->sampled_ms) > 2 * period_ms + JITTER_MS;
  const bool streams = device->sends_samples && sampling->rows && !whittle_occurrences_withhold(device, *time_ms);
  if (after_gap) whittle_device_pause(device);
  if (!streams || rate_hz != device->frame_rate_hz) whittle_device_flush(device);
  device->frame_rate_hz = rate_hz;
  device->sampled_ms = *time_ms;
  if (streams) add_to_frame(device, sample, *time_ms);
  else note_heard(device, false);

  const bool predicted = push_to_stream(device, sample, prediction);
  const unsigned periods = device->stream.model.signal.window - 1u + whittle_stream_lag(&device->stream);
  if (predicted) *time_ms -= (uint32_t)((float)periods * period_ms + 0.5f);
  return predicted;
}

static bool push_vector(whittle_device_t *device, const float *values, uint32_t time_ms,
                        whittle_prediction_t *prediction) {
  const whittle_sensor_t *sensor = &device->config->sensor;
  if (device->sends_samples) {
    note(device, whittle_send_vector(&device->sender, sensor->names, values, sensor->count, time_ms, device->label));
  }
  return push_to_stream(device, values, prediction);
}

bool whittle_device_push(whittle_device_t *device, const void *values, uint32_t time_ms,
                         whittle_prediction_t *prediction) {
  const bool predicted = takes_vectors(device->config) ? push_vector(device, values, time_ms, prediction)
                                                       : push_sample(device, values, &time_ms, prediction);
  if (predicted && device->sends_predictions)
    note(device, whittle_send_prediction(&device->sender, prediction, time_ms));
  if (predicted) whittle_occurrences_collect(device);
  return predicted;
}
