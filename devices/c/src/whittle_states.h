// From a prediction for each window to a steady state, as in docs/model-format.md. Built in with WHITTLE_STATES.
#ifndef WHITTLE_STATES_H
#define WHITTLE_STATES_H

#include "whittle_stream.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  whittle_bytes_t label; // Points into the model's bytes.
  uint32_t began_ms;     // When the new state began, on the clock of the predictions.
} whittle_change_t;

// Start it as all zeros. It goes by the keys of the classes, and so carries on under a new model.
typedef struct {
  bool has_state, has_latest, has_candidate;
  uint32_t state, latest, candidate;
  uint32_t latest_ms, since_ms, lasted_ms;
} whittle_states_t;

// Takes each prediction, with the time of its last sample, which may wrap. Gives true when a change has lasted.
// Under a model without waits it never does.
bool whittle_states_take(whittle_states_t *states, const whittle_model_t *model, const whittle_prediction_t *prediction,
                         uint32_t time_ms, whittle_change_t *change);

// After a gap in the samples. The state stays.
void whittle_states_interrupt(whittle_states_t *states);

#ifdef __cplusplus
}
#endif
#endif
