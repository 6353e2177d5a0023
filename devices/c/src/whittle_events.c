#include "whittle_events.h"

#if WHITTLE_EVENTS

// A new label takes the place of one that the model lacks. There is one, since the model has no more labels than
// places.
static uint32_t count_event(whittle_events_t *events, const whittle_model_t *model, uint32_t key) {
  for (size_t at = 0; at < WHITTLE_EVENT_CLASSES_MAX; at++) {
    if (events->counts[at].key == key) return ++events->counts[at].count;
  }
  size_t spare = 0;
  uint32_t least = UINT32_MAX;
  for (size_t at = 0; at < WHITTLE_EVENT_CLASSES_MAX && least > 0; at++) {
    const uint32_t count = events->counts[at].count;
    if (count >= least || whittle_model_find_class(model, events->counts[at].key) < model->detector.background)
      continue;
    spare = at;
    least = count;
  }
  events->counts[spare].key = key;
  return events->counts[spare].count = 1;
}

static uint32_t milliseconds_of(const whittle_signal_t *signal, uint32_t samples) {
  const float rounded_ms = (float)samples * (1000 / signal->rate_hz) + 0.5f;
  return rounded_ms < (float)INT32_MAX ? (uint32_t)rounded_ms : INT32_MAX;
}

static void note_peak(whittle_events_t *events, const whittle_model_t *model, whittle_peak_t peak,
                      uint16_t samples_since) {
  if (peak.evidence == 0) return;
  const whittle_signal_t *signal = &model->signal;
  const whittle_detector_t *detector = &model->detector;
  const uint32_t twice_middle = signal->window - 1u + (UINT32_C(2) * peak.age + detector->votes - 1u) * signal->hop;
  const uint32_t length = (uint32_t)detector->lengths[peak.class_index] * signal->hop;
  const whittle_bytes_t label = whittle_model_class_name(model, peak.class_index);
  events->found = (whittle_event_t){
      .label = label,
      .confidence = (uint8_t)((unsigned)peak.evidence / detector->votes),
      .count = count_event(events, model, whittle_class_key(label)),
      .began_ms_ago = milliseconds_of(signal, samples_since + (twice_middle + length) / 2),
      .ended_ms_ago = milliseconds_of(signal, samples_since + (twice_middle > length ? twice_middle - length : 0) / 2),
  };
}

void whittle_events_step(whittle_events_t *events, const whittle_model_t *model, whittle_decision_t decision,
                         uint16_t samples_since) {
  note_peak(events, model, whittle_detector_step(&model->detector, &events->detection, decision), samples_since);
}

void whittle_events_finish(whittle_events_t *events, const whittle_model_t *model, uint16_t samples_since) {
  note_peak(events, model, events->detection.peak, samples_since);
  events->detection = (whittle_detection_t){0};
}

#endif
