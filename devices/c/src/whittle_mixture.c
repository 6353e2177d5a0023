// Whatever is done for each value is float32. Only the few numbers for each prototype are double, and for its range:
// a distance grows as the fourth power of the input, so float32 would overflow on samples of 10¹⁰.
#include "whittle_mixture.h"

#if WHITTLE_MIXTURES

#include <float.h>

#if DBL_MANT_DIG < 53
#error "Mixtures need a double of 64 bits, which this compiler lacks. Set WHITTLE_MIXTURES to 0"
#endif

#include <float.h>

#include "whittle_component.h"
#include "whittle_float.h"

#define ROWS_MAX 64
#define COMPONENTS_MAX 64
#define SUPPORTS_MAX 4096
#define PROTOTYPES_MAX 4096

static whittle_bytes_t rest_of(const whittle_reader_t *reader) {
  return (whittle_bytes_t){reader->at, reader->left};
}

static uint32_t read_count(whittle_reader_t *reader) {
  const uint32_t count = whittle_read_array(reader);
  return whittle_read_expect(reader, count >= 1 && count <= COMPONENTS_MAX) ? count : 0;
}

static void read_components(whittle_mixture_t *mixture, whittle_reader_t *reader, size_t feature_count,
                            size_t support_count) {
  const uint32_t part_count = read_count(reader);
  mixture->parts = rest_of(reader);
  for (size_t at = 0; at < part_count; at++) whittle_part_check(reader, feature_count);

  mixture->component_count = (uint8_t)read_count(reader);
  whittle_read_require(reader, mixture->component_count <= WHITTLE_COMPONENTS_MAX, WHITTLE_ERROR_LIMITS);
  mixture->components = rest_of(reader);
  for (size_t at = 0; at < mixture->component_count; at++) {
    whittle_component_check(reader, mixture->parts, part_count, support_count);
  }
}

// Exactly `count` finite float32. Gives NULL for none.
static const uint8_t *read_float_table(whittle_reader_t *reader, size_t count) {
  const whittle_bytes_t table = whittle_read_floats(reader);
  whittle_read_expect(reader, table.size == count * sizeof(float));
  return count > 0 ? table.data : NULL;
}

static void read_prototypes(whittle_mixture_t *mixture, whittle_reader_t *reader, size_t class_count,
                            size_t support_count) {
  const whittle_bytes_t classes = whittle_read_indexes(reader, class_count);
  const whittle_bytes_t counts = whittle_read_bin(reader);
  whittle_read_expect(reader, classes.size >= 1 && classes.size <= PROTOTYPES_MAX && counts.size == classes.size);
  mixture->prototype_count = (uint16_t)classes.size;
  mixture->prototype_classes = classes.data;
  mixture->term_counts = counts.data;

  size_t term_count = 0;
  for (size_t at = 0; at < counts.size && whittle_read_expect(reader, counts.data[at] > 0); at++) {
    term_count += counts.data[at];
  }
  mixture->term_supports = whittle_read_table(reader, (uint32_t)(term_count * sizeof(uint16_t)));
  for (size_t term = 0; term < term_count && reader->status == WHITTLE_OK; term++) {
    whittle_read_expect(reader, whittle_uint16_at(mixture->term_supports, term) < support_count);
  }

  const bool relational = term_count > classes.size;
  mixture->term_weights = read_float_table(reader, relational ? term_count : 0);
  mixture->spreads = read_float_table(reader, relational ? classes.size * mixture->component_count : 0);
}

void whittle_mixture_read(whittle_mixture_t *mixture, whittle_reader_t *reader, size_t feature_count,
                          size_t class_count) {
  const size_t support_count = (size_t)whittle_read_integer(reader, 1, SUPPORTS_MAX);
  read_components(mixture, reader, feature_count, support_count);
  if (reader->status != WHITTLE_OK) return;

  const whittle_bytes_t omega = whittle_read_floats(reader);
  const size_t row_bytes = mixture->component_count * sizeof(float);
  const size_t row_count = omega.size / row_bytes;
  whittle_read_expect(reader, row_count >= 1 && row_count <= ROWS_MAX && row_count * row_bytes == omega.size);
  mixture->row_count = (uint8_t)row_count;
  mixture->omega = omega.data;

  read_prototypes(mixture, reader, class_count, support_count);
  mixture->confidence_table = whittle_read_table(reader, WHITTLE_CONFIDENCE_KNOTS);
}

typedef struct {
  const whittle_mixture_t *mixture;
  const float *features;
  float *scratch;
  whittle_component_t components[WHITTLE_COMPONENTS_MAX];
  bool complete[WHITTLE_COMPONENTS_MAX]; // Whether each component's part of the features is all finite.
} work_t;

// gain × max(0, Σ γ D(x, support) − spread). A support is compared afresh for each term, so none costs any RAM.
static double dissimilarity(const work_t *work, size_t index, size_t prototype, size_t first_term) {
  if (!work->complete[index]) return 0;
  const whittle_mixture_t *mixture = work->mixture;
  const whittle_component_t *component = &work->components[index];
  double sum = 0;
  for (size_t term = first_term; term < first_term + mixture->term_counts[prototype]; term++) {
    const size_t support = whittle_uint16_at(mixture->term_supports, term);
    const double weight = mixture->term_weights ? whittle_float_at(mixture->term_weights, term) : 1;
    sum += weight * whittle_component_compare(component, work->features, support, work->scratch);
  }
  if (mixture->spreads) sum -= whittle_float_at(mixture->spreads, prototype * mixture->component_count + index);
  return sum < 0 ? 0 : component->gain * sum;
}

static double distance_to(const work_t *work, size_t prototype, size_t first_term) {
  const whittle_mixture_t *mixture = work->mixture;
  const size_t count = mixture->component_count;
  double d[WHITTLE_COMPONENTS_MAX];
  for (size_t at = 0; at < count; at++) d[at] = dissimilarity(work, at, prototype, first_term);

  double distance = 0;
  for (size_t row = 0; row < mixture->row_count; row++) {
    double dot = 0;
    for (size_t at = 0; at < count; at++) dot += whittle_float_at(mixture->omega, row * count + at) * d[at];
    distance += dot * dot;
  }
  // Weights that no learner gives can overflow even this. NaN is then as far as anything.
  return distance < DBL_MAX ? distance : DBL_MAX;
}

// The bits of a double that is not negative rise with its value, so they can stand for it in the search.
typedef union {
  double value;
  uint64_t bits;
} distance_t;

// The margin depends only on the ratio of the two distances, so that is put in fixed point.
static whittle_decision_t decide(whittle_nearest_t nearest, const uint8_t *confidence_table) {
  const int32_t one = INT32_C(1) << 30;
  const double near = (distance_t){.bits = nearest.distance}.value;
  const double rival = (distance_t){.bits = nearest.rival_distance}.value; // NaN when there is none.
  nearest.distance = (uint64_t)(near < rival ? (int32_t)(near / rival * one) : one);
  nearest.rival_distance = (uint64_t)one;
  return whittle_nearest_decide(&nearest, confidence_table);
}

whittle_decision_t whittle_mixture_classify(const whittle_mixture_t *mixture, const float *features, float *scratch) {
  work_t work = {.mixture = mixture, .features = features, .scratch = scratch};
  whittle_reader_t reader = whittle_reader(mixture->components.data, mixture->components.size);
  for (size_t at = 0; at < mixture->component_count; at++) {
    whittle_component_read(&work.components[at], &reader, mixture->parts);
    work.complete[at] = whittle_part_is_complete(&work.components[at].part, features);
  }

  whittle_nearest_t nearest;
  whittle_nearest_init(&nearest);
  for (size_t at = 0, term = 0; at < mixture->prototype_count; term += mixture->term_counts[at++]) {
    const distance_t distance = {distance_to(&work, at, term)};
    whittle_nearest_consider(&nearest, mixture->prototype_classes[at], distance.bits);
  }
  return decide(nearest, mixture->confidence_table);
}

#endif
