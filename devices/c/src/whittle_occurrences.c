#include "whittle_occurrences.h"

#if WHITTLE_DETECTS

static bool is_quiet(const whittle_device_t *device) {
  return device->quiet && whittle_model_detects_events(&device->stream.model);
}

void whittle_device_receive_mode(whittle_device_t *device, const uint8_t *payload, size_t size) {
  const whittle_bytes_t mode = whittle_find_text(payload, size, "mode");
  if (whittle_bytes_equal_text(mode, "quiet")) device->quiet = true;
  if (whittle_bytes_equal_text(mode, "stream")) device->quiet = false;
}

bool whittle_occurrences_withhold(whittle_device_t *device, uint32_t time_ms) {
  if (device->label) device->labelled_ms = time_ms;
  device->is_teaching = device->label || (device->is_teaching && time_ms - device->labelled_ms < WHITTLE_TEACHING_MS);
  return is_quiet(device) && !device->is_teaching;
}

// Gives false when it is worth trying again.
static bool try_to_send(whittle_device_t *device, whittle_bytes_t label, const whittle_occurrence_t *occurrence) {
  const whittle_status_t status = whittle_send_event(&device->sender, label, occurrence->confidence,
                                                     occurrence->from_ms, occurrence->to_ms, device->sampled_ms);
  if (status == WHITTLE_ERROR_BUFFER) device->failure = status;
  return status != WHITTLE_ERROR_TRANSPORT;
}

static void drop_oldest(whittle_device_t *device) {
  device->unsent_count--;
  for (size_t at = 0; at + 1 < WHITTLE_UNSENT_MAX; at++) device->unsent[at] = device->unsent[at + 1];
}

void whittle_occurrences_send(whittle_device_t *device) {
  const whittle_model_t *model = &device->stream.model;
  for (; device->unsent_count > 0; drop_oldest(device)) {
    const uint8_t class_index = whittle_model_find_class(model, device->unsent[0].key);
    if (class_index == model->class_count) device->failure = WHITTLE_ERROR_TRANSPORT;
    else if (!try_to_send(device, whittle_model_class_name(model, class_index), &device->unsent[0])) return;
  }
}

// A gateway that gets the samples detects the same itself.
static void report(whittle_device_t *device, whittle_bytes_t label, whittle_occurrence_t occurrence) {
  if (!device->sends_occurrences || (device->is_heard && !is_quiet(device))) return;
  whittle_occurrences_send(device);
  if (device->unsent_count == 0 && try_to_send(device, label, &occurrence)) return;
  if (device->unsent_count == WHITTLE_UNSENT_MAX) {
    drop_oldest(device);
    device->failure = WHITTLE_ERROR_TRANSPORT;
  }
  occurrence.key = whittle_class_key(label);
  device->unsent[device->unsent_count++] = occurrence;
}

void whittle_occurrences_collect(whittle_device_t *device) {
  whittle_event_t event;
  if (!whittle_stream_take_event(&device->stream, &event)) return;
  const uint32_t to_ms = device->sampled_ms - event.ended_ms_ago;
  const uint32_t from_ms = device->sampled_ms - event.began_ms_ago;
  // It cannot have begun before the clock did.
  report(device, event.label,
         (whittle_occurrence_t){
             .from_ms = from_ms <= to_ms ? from_ms : 0, .to_ms = to_ms, .confidence = event.confidence});
  const whittle_listener_t *listener = &device->config->listener;
  if (listener->on_event) listener->on_event(listener->context, &event);
}

#endif
