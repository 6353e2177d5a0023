// A model, as specified in docs/model-format.md. It is checked whole and then used where it lies, in flash or RAM.
#ifndef WHITTLE_MODEL_H
#define WHITTLE_MODEL_H

#include "whittle_classifier.h"
#include "whittle_detector.h"
#include "whittle_signal.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WHITTLE_SIGNATURE_BYTES 64
// The signature and the checksum with their headers: the end of every model, and all that is not signed.
#define WHITTLE_TRAILER_BYTES 72

// Whom a model is for. A release 0 has not been through a gateway.
typedef struct {
  whittle_bytes_t task;
  whittle_bytes_t audience;
  uint32_t number;
} whittle_envelope_t;

// Only points into the model's bytes, so it may be copied, and is valid for as long as they stay unchanged.
typedef struct {
  whittle_bytes_t bytes;
  whittle_envelope_t envelope;
  uint16_t width;        // Values in a whole sample or vector of the task.
  uint16_t column_count; // How many of them the model reads: channels, or entries of a vector.
  uint16_t feature_count;
  uint8_t class_count;
  const uint8_t *column_indexes;
  const uint8_t *column_names;
  const uint8_t *class_names;
  whittle_signal_t signal; // Its `rate_hz`, `window` and `hop` are 0 in a model that takes vectors.
  whittle_classifier_t classifier;
#if WHITTLE_EVENTS
  whittle_detector_t detector;
#endif
#if WHITTLE_STATES
  const uint8_t *waits; // NULL, or milliseconds: to leave each class, and then to enter each.
#endif
} whittle_model_t;

// Checks the checksum and every size and index, so that nothing done with the model later can fail. It does not check
// the signature. Fails with WHITTLE_ERROR_FORMAT, _VERSION, _CHECKSUM or _LIMITS, and `model` is then of no use.
whittle_status_t whittle_model_open(whittle_model_t *model, const uint8_t *bytes, size_t size);

// For an index below `class_count`, or for the WHITTLE_UNKNOWN of a decision, whose name is "unknown".
whittle_bytes_t whittle_model_class_name(const whittle_model_t *model, size_t class_index);

#if WHITTLE_EVENTS || WHITTLE_STATES
// Stands for a class where its name would have to outlast the model's bytes.
static inline uint32_t whittle_class_key(whittle_bytes_t name) {
  return whittle_crc32(name.data, name.size);
}

// The index of the class with this key, or `class_count` if there is none.
uint8_t whittle_model_find_class(const whittle_model_t *model, uint32_t key);
#endif

#if WHITTLE_EVENTS
static inline bool whittle_model_detects_events(const whittle_model_t *model) {
  return model->detector.votes > 0;
}
#endif

// For a column below `column_count`: its name, and its place in a whole sample or vector of the task.
whittle_bytes_t whittle_model_column_name(const whittle_model_t *model, size_t column);
uint16_t whittle_model_column_index(const whittle_model_t *model, size_t column);

// What the signature covers.
static inline whittle_bytes_t whittle_model_signed_bytes(const whittle_model_t *model) {
  whittle_bytes_t covered = {model->bytes.data, model->bytes.size - WHITTLE_TRAILER_BYTES};
  return covered;
}

// WHITTLE_SIGNATURE_BYTES of Ed25519, all zero in an unsigned model.
static inline const uint8_t *whittle_model_signature(const whittle_model_t *model) {
  const size_t bin_header_bytes = 2;
  return model->bytes.data + model->bytes.size - WHITTLE_TRAILER_BYTES + bin_header_bytes;
}

#ifdef __cplusplus
}
#endif
#endif
