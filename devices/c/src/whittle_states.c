#include "whittle_states.h"

#if WHITTLE_STATES
// Time under another prediction counts this many times against a candidate.
#define DISSENT_WEIGHT 3u

// A class that the model lacks has the longest wait of the table.
static uint32_t wait_of(const whittle_model_t *model, size_t table, uint8_t class_index) {
  const uint8_t *waits = model->waits + table * model->class_count * sizeof(uint32_t);
  if (class_index < model->class_count) return whittle_uint32_at(waits, class_index);
  uint32_t longest = 0;
  for (size_t at = 0; at < model->class_count; at++) {
    if (whittle_uint32_at(waits, at) > longest) longest = whittle_uint32_at(waits, at);
  }
  return longest;
}

static bool settle(whittle_states_t *states, const whittle_model_t *model, whittle_change_t *change) {
  if (!states->has_candidate) return false;
  static const uint8_t unknown[] = "unknown";
  const uint8_t entered = whittle_model_find_class(model, states->candidate);
  const uint8_t left = states->has_state ? whittle_model_find_class(model, states->state) : model->class_count;
  if (states->lasted_ms < wait_of(model, 0, left) && states->lasted_ms < wait_of(model, 1, entered)) return false;
  states->has_candidate = false;
  change->label = entered < model->class_count ? whittle_model_class_name(model, entered)
                                               : (whittle_bytes_t){unknown, sizeof unknown - 1};
  // The name of a class that has gone with its model is not at hand.
  if (whittle_class_key(change->label) != states->candidate) return false;
  change->began_ms = states->since_ms;
  states->state = states->candidate;
  states->has_state = true;
  return true;
}

static void let_time_pass(whittle_states_t *states, uint32_t time_ms) {
  const uint32_t step_ms = time_ms - states->latest_ms;
  const uint32_t elapsed_ms = step_ms <= INT32_MAX ? step_ms : 0;
  if (states->latest == states->candidate) states->lasted_ms += elapsed_ms;
  else if (elapsed_ms >= (states->lasted_ms + DISSENT_WEIGHT - 1) / DISSENT_WEIGHT) states->has_candidate = false;
  else states->lasted_ms -= DISSENT_WEIGHT * elapsed_ms;
}

bool whittle_states_take(whittle_states_t *states, const whittle_model_t *model, const whittle_prediction_t *prediction,
                         uint32_t time_ms, whittle_change_t *change) {
  if (!model->waits) return false;
  // A window tells the state at three quarters of its length.
  const whittle_signal_t *signal = &model->signal;
  if (signal->window > 0) time_ms -= (uint32_t)((float)(signal->window - 1) * (250 / signal->rate_hz) + 0.5f);

  if (states->has_latest && states->has_candidate) let_time_pass(states, time_ms);
  const bool has_changed = settle(states, model, change);
  states->has_latest = true;
  states->latest = whittle_class_key(prediction->label);
  states->latest_ms = time_ms;
  if (!states->has_candidate && !(states->has_state && states->latest == states->state)) {
    states->has_candidate = true;
    states->candidate = states->latest;
    states->since_ms = time_ms;
    states->lasted_ms = 0;
  }
  return has_changed || settle(states, model, change);
}

void whittle_states_interrupt(whittle_states_t *states) {
  states->has_latest = states->has_candidate = false;
}
#endif
