#include "whittle_projection.h"

#include "whittle_levels.h"
#include "whittle_limits.h"

#define RANK_MAX 255
#define SHIFT_MAX 40
#define PROTOTYPE_SHIFT_MAX 8
#define MATRICES_MAX 256
#define PROTOTYPES_MAX 4096

static void read_scaling(whittle_projection_t *projection, whittle_reader_t *reader, size_t feature_count) {
  const whittle_bytes_t offsets = whittle_read_floats(reader);
  const whittle_bytes_t gains = whittle_read_floats(reader);
  whittle_read_expect(reader, offsets.size == feature_count * sizeof(float) && gains.size == offsets.size);
  projection->offsets = offsets.data;
  projection->gains = gains.data;
}

static void read_packed_scaling(whittle_projection_t *projection, whittle_reader_t *reader, size_t feature_count) {
  const whittle_bytes_t scaling = whittle_read_varints(reader);
  whittle_read_expect(reader, scaling.size == 2 * feature_count && whittle_levels_check(scaling.data, feature_count));
  projection->offsets = scaling.data;
  projection->gains = NULL;
  if (whittle_read_nil(reader)) return;
  projection->prototype_unit = (uint8_t)(1 + whittle_read_integer(reader, 0, PROTOTYPE_SHIFT_MAX));
}

static bool has_short_prototypes(const whittle_projection_t *projection) {
  return WHITTLE_FORMAT_MAX > 1 && projection->prototype_unit > 0;
}

void whittle_projection_read(whittle_projection_t *projection, whittle_reader_t *reader, size_t feature_count,
                             size_t class_count) {
  const bool is_packed = WHITTLE_IS_PACKED(reader->format);
  projection->feature_count = (uint16_t)feature_count;
  projection->prototype_unit = 0;
  (is_packed ? read_packed_scaling : read_scaling)(projection, reader, feature_count);

  const size_t rank = (size_t)whittle_read_integer(reader, 1, RANK_MAX);
  whittle_read_require(reader, rank <= WHITTLE_RANK_MAX, WHITTLE_ERROR_LIMITS);
  projection->rank = (uint8_t)rank;
  projection->shift = (uint8_t)whittle_read_integer(reader, 0, SHIFT_MAX);

  const whittle_bytes_t row_scales = whittle_read_bin(reader);
  const size_t matrix_count = row_scales.size / rank;
  whittle_read_expect(reader,
                      matrix_count >= 1 && matrix_count <= MATRICES_MAX && matrix_count * rank == row_scales.size);
  projection->row_scales = row_scales.data;
  projection->omega = (const int8_t *)whittle_read_table(reader, (uint32_t)row_scales.size * (uint32_t)feature_count);

  const whittle_bytes_t classes = whittle_read_indexes(reader, class_count);
  const bool share_one = is_packed && whittle_read_nil(reader);
  const whittle_bytes_t matrices =
      share_one ? (whittle_bytes_t){NULL, classes.size} : whittle_read_indexes(reader, matrix_count);
  whittle_read_expect(reader, classes.size >= 1 && classes.size <= PROTOTYPES_MAX && matrices.size == classes.size);
  projection->prototype_count = (uint16_t)classes.size;
  projection->prototype_classes = classes.data;
  projection->prototype_matrices = matrices.data;
  projection->prototypes = whittle_read_table(reader, (uint32_t)classes.size * projection->rank *
                                                          (has_short_prototypes(projection) ? 1u : 2u));
  projection->confidence_table = whittle_read_table(reader, WHITTLE_CONFIDENCE_KNOTS);
}

static void project(const whittle_projection_t *projection, size_t matrix, const int16_t *levels,
                    int16_t *coordinates) {
  const size_t count = projection->feature_count;
  const uint8_t *scales = projection->row_scales + matrix * projection->rank;
  const int8_t *weights = projection->omega + matrix * projection->rank * count;
  for (size_t row = 0; row < projection->rank; row++, weights += count) {
    coordinates[row] = whittle_levels_project(levels, weights, count, scales[row], projection->shift);
  }
}

static uint64_t distance_to(const whittle_projection_t *projection, size_t prototype, const int16_t *coordinates) {
  const size_t rank = projection->rank;
  if (!has_short_prototypes(projection)) {
    return whittle_levels_distance(coordinates, projection->prototypes + prototype * rank * sizeof(int16_t), rank);
  }
  const int8_t *target = (const int8_t *)projection->prototypes + prototype * rank;
  return whittle_levels_short_distance(coordinates, target, rank, projection->prototype_unit - 1u);
}

whittle_decision_t whittle_projection_classify(const whittle_projection_t *projection, const float *features) {
  int16_t levels[WHITTLE_FEATURES_MAX];
  const size_t count = projection->feature_count;
  if (WHITTLE_FORMAT_MAX > 1 && !projection->gains) whittle_levels_unpack(features, projection->offsets, count, levels);
  else whittle_levels_quantise(features, projection->offsets, projection->gains, count, levels);

  // The stack holds one matrix's coordinates at a time. Whittle writes the prototypes that share a matrix together.
  int16_t coordinates[WHITTLE_RANK_MAX];
  const uint8_t *matrices = projection->prototype_matrices;
  whittle_nearest_t nearest;
  whittle_nearest_init(&nearest);
  for (size_t at = 0; at < projection->prototype_count; at++) {
    const bool has_own = WHITTLE_FORMAT_MAX == 1 || matrices;
    if (at == 0 || (has_own && matrices[at] != matrices[at - 1])) {
      project(projection, has_own ? matrices[at] : 0, levels, coordinates);
    }
    whittle_nearest_consider(&nearest, projection->prototype_classes[at], distance_to(projection, at, coordinates));
  }
#if WHITTLE_REJECT
  const whittle_decision_t decision = whittle_nearest_decide(&nearest, projection->confidence_table);
  return whittle_guard_review(&projection->guard, decision, levels, count, nearest.distance);
#else
  return whittle_nearest_decide(&nearest, projection->confidence_table);
#endif
}
