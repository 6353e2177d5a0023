// Classifier kind 1: the nearest prototype under ‖Ωx − Ωw‖², in integers.
#ifndef WHITTLE_PROJECTION_H
#define WHITTLE_PROJECTION_H

#include "whittle_guard.h"
#include "whittle_nearest.h"
#include "whittle_reader.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WHITTLE_PROJECTION_KIND 1
#define WHITTLE_PROJECTION_FIELDS 10 // After the kind.

typedef struct {
  uint16_t feature_count;
  uint16_t prototype_count;
  uint8_t rank;
  uint8_t shift;
  uint8_t prototype_unit; // Of prototypes that are int8: 1 more than their shift. 0 for int16.
  const uint8_t *offsets; // With NULL for `gains`, both are packed here.
  const uint8_t *gains;
  const uint8_t *row_scales;
  const int8_t *omega;
  const uint8_t *prototype_classes;
  const uint8_t *prototype_matrices; // NULL when all share the first.
  const uint8_t *prototypes;
  const uint8_t *confidence_table;
#if WHITTLE_REJECT
  whittle_guard_t guard;
#endif
} whittle_projection_t;

// Reads the fields after the kind.
void whittle_projection_read(whittle_projection_t *projection, whittle_reader_t *reader, size_t feature_count,
                             size_t class_count);

whittle_decision_t whittle_projection_classify(const whittle_projection_t *projection, const float *features);

#ifdef __cplusplus
}
#endif
#endif
