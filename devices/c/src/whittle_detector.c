#include "whittle_detector.h"

#if WHITTLE_EVENTS

void whittle_detector_read(whittle_detector_t *detector, whittle_reader_t *reader, size_t column_count,
                           size_t class_count) {
  if (!whittle_read_expect(reader, class_count > 1)) return;
  detector->background = (uint8_t)(class_count - 1);
  detector->votes = (uint8_t)whittle_read_integer(reader, 1, WHITTLE_DETECTOR_VOTES_MAX);
  detector->threshold = (uint16_t)whittle_read_integer(reader, 1, UINT8_MAX * (uint32_t)detector->votes);
  detector->wait = (uint8_t)whittle_read_integer(reader, 0, UINT8_MAX);
  detector->lengths = whittle_read_table(reader, detector->background);
  const whittle_bytes_t rest = whittle_read_floats(reader);
  whittle_read_expect(reader, rest.size == 0 || rest.size == column_count * sizeof(float));
  detector->rest = rest.size > 0 ? rest.data : NULL;
  whittle_read_require(reader, detector->background <= WHITTLE_EVENT_CLASSES_MAX, WHITTLE_ERROR_LIMITS);
}

static void vote(const whittle_detector_t *detector, whittle_detection_t *detection, whittle_decision_t decision) {
  if (decision.class_index != detection->classes[detection->latest]) detection->is_running = false;
  if (++detection->latest == detector->votes) detection->latest = 0;
  detection->classes[detection->latest] = decision.class_index;
  detection->confidences[detection->latest] = decision.confidence;
}

static void seek_peak(const whittle_detector_t *detector, whittle_detection_t *detection, uint8_t class_index) {
  unsigned evidence = 0;
  for (unsigned at = 0; at < detector->votes; at++) {
    if (detection->classes[at] == class_index) evidence += detection->confidences[at];
  }
  if (evidence < detector->threshold || evidence <= detection->peak.evidence) return;
  detection->peak = (whittle_peak_t){(uint16_t)evidence, class_index, 0};
  detection->is_running = true;
}

whittle_peak_t whittle_detector_step(const whittle_detector_t *detector, whittle_detection_t *detection,
                                     whittle_decision_t decision) {
  const bool has_peak = detection->peak.evidence > 0;
  vote(detector, detection, decision);
  if (has_peak) detection->peak.age++;

  if (detection->refractory > 0) detection->refractory--;
  else if (decision.class_index != detector->background && (has_peak || !detection->is_running)) {
    seek_peak(detector, detection, decision.class_index);
  }

  const whittle_peak_t peak = detection->peak;
  if (peak.evidence == 0 || peak.age < detector->wait) return (whittle_peak_t){0};
  const uint8_t length = detector->lengths[peak.class_index];
  detection->refractory = length > peak.age ? (uint8_t)(length - peak.age) : 0;
  detection->peak.evidence = 0;
  return peak;
}

#endif
