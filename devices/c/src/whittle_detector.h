// Classifier kind 4 of docs/model-format.md: from a class for every window to one peak for each event. Built in with
// WHITTLE_EVENTS.
#ifndef WHITTLE_DETECTOR_H
#define WHITTLE_DETECTOR_H

#include "whittle_nearest.h"
#include "whittle_reader.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WHITTLE_DETECTOR_KIND 4
#define WHITTLE_DETECTOR_FIELDS 5 // After the classifier.
#define WHITTLE_DETECTOR_VOTES_MAX 8

// All zero in a model that detects no events.
typedef struct {
  const uint8_t *lengths; // In hops, for each class but the background.
  const uint8_t *rest;    // NULL, or a float32 for each column: the range of samples up to which it is at rest.
  uint16_t threshold;
  uint8_t votes;
  uint8_t wait;
  uint8_t background; // The last class.
} whittle_detector_t;

// With no evidence, there is no peak.
typedef struct {
  uint16_t evidence;
  uint8_t class_index;
  uint8_t age; // In windows.
} whittle_peak_t;

// All zero at the start. The votes are a ring, and one that was never cast has no confidence.
typedef struct {
  uint8_t classes[WHITTLE_DETECTOR_VOTES_MAX];
  uint8_t confidences[WHITTLE_DETECTOR_VOTES_MAX];
  uint8_t latest;
  uint8_t refractory;
  bool is_running; // Every window since the latest peak has had its class.
  whittle_peak_t peak;
} whittle_detection_t;

void whittle_detector_read(whittle_detector_t *detector, whittle_reader_t *reader, size_t column_count,
                           size_t class_count);

// Takes the next window's decision, and gives a peak that has become an event.
whittle_peak_t whittle_detector_step(const whittle_detector_t *detector, whittle_detection_t *detection,
                                     whittle_decision_t decision);

#ifdef __cplusplus
}
#endif
#endif
