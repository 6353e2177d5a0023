// A stream's events: it times and counts the peaks of a model's detector. Built in with WHITTLE_EVENTS.
#ifndef WHITTLE_EVENTS_H
#define WHITTLE_EVENTS_H

#include "whittle_model.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  whittle_bytes_t label; // Points into the bytes of the model that detected it.
  uint8_t confidence;    // Out of 255.
  uint32_t count;        // Of this label since the start, under all models, with this one.
  uint32_t began_ms_ago; // Both before the sample that was pushed last.
  uint32_t ended_ms_ago;
} whittle_event_t;

// Private to the stream. A count goes by the key of its class, since the next model may number the classes otherwise.
typedef struct {
  whittle_detection_t detection;
  whittle_event_t found; // With a count of 0, there is none.
  struct {
    uint32_t key;
    uint32_t count;
  } counts[WHITTLE_EVENT_CLASSES_MAX];
} whittle_events_t;

// Takes the decision on a window that ended so many samples ago.
void whittle_events_step(whittle_events_t *events, const whittle_model_t *model, whittle_decision_t decision,
                         uint16_t samples_since);

// Turns a peak that waits into an event, and starts afresh. So many samples have come since the latest window.
void whittle_events_finish(whittle_events_t *events, const whittle_model_t *model, uint16_t samples_since);

#ifdef __cplusplus
}
#endif
#endif
