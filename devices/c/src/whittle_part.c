#include "whittle_part.h"

#include "whittle_float.h"
#include "whittle_limits.h"

#if WHITTLE_MIXTURES

#define PART_FIELDS 4
#define RUN_BYTES 4

typedef struct {
  size_t first;
  size_t count;
} run_t;

static size_t run_count(const whittle_part_t *part) {
  return part->runs.size / RUN_BYTES;
}

static run_t run_at(const whittle_part_t *part, size_t index) {
  return (run_t){whittle_uint16_at(part->runs.data, 2 * index), whittle_uint16_at(part->runs.data, 2 * index + 1)};
}

static float value_at(const whittle_part_t *part, size_t index) {
  const uint8_t *levels = part->levels.data;
  const float level = part->width == 1   ? (float)levels[index]
                      : part->width == 2 ? (float)whittle_uint16_at(levels, index)
                                         : whittle_float_at(levels, index);
  return part->offset + level * part->step;
}

static bool is_finite(float value) {
  return whittle_float_size(value) < WHITTLE_FLOAT_INFINITY;
}

static whittle_part_t read_part(whittle_reader_t *reader, size_t feature_count) {
  whittle_part_t part = {.length = 0};
  const uint32_t additions = whittle_read_fields(reader, PART_FIELDS);
  part.runs = whittle_read_bin(reader);
  whittle_read_expect(reader, part.runs.size > 0 && part.runs.size % RUN_BYTES == 0);
  for (size_t index = 0; index < run_count(&part); index++) {
    const run_t run = run_at(&part, index);
    part.length += run.count;
    whittle_read_expect(reader, run.count > 0 && run.first + run.count <= feature_count);
    whittle_read_expect(reader, part.length <= feature_count);
  }

  part.width = (size_t)whittle_read_integer(reader, 1, sizeof(float));
  const whittle_bytes_t range = whittle_read_floats(reader);
  if (whittle_read_expect(reader, range.size == 2 * sizeof(float))) {
    part.offset = whittle_float_at(range.data, 0);
    part.step = whittle_float_at(range.data, 1);
  }
  part.levels = whittle_read_bin(reader);
  whittle_read_expect(reader, part.width != 3 && part.levels.size % part.width == 0);
  whittle_read_skip(reader, additions);
  return part;
}

void whittle_part_check(whittle_reader_t *reader, size_t feature_count) {
  const whittle_part_t part = read_part(reader, feature_count);
  const size_t count = reader->status == WHITTLE_OK ? part.levels.size / part.width : 0;
  for (size_t index = 0; index < count; index++) whittle_read_expect(reader, is_finite(value_at(&part, index)));
}

whittle_part_t whittle_part_at(whittle_bytes_t parts, uint32_t index) {
  whittle_reader_t reader = whittle_reader(parts.data, parts.size);
  whittle_read_skip(&reader, index);
  return read_part(&reader, WHITTLE_FEATURES_MAX);
}

size_t whittle_part_feature(const whittle_part_t *part, size_t place) {
  for (size_t index = 0;; index++) {
    const run_t run = run_at(part, index);
    if (place < run.count) return run.first + place;
    place -= run.count;
  }
}

bool whittle_part_is_complete(const whittle_part_t *part, const float *features) {
  for (size_t index = 0; index < run_count(part); index++) {
    const run_t run = run_at(part, index);
    for (size_t at = 0; at < run.count; at++) {
      if (!is_finite(features[run.first + at])) return false;
    }
  }
  return true;
}

void whittle_part_gather(const whittle_part_t *part, const float *features, float *values) {
  for (size_t index = 0; index < run_count(part); index++) {
    const run_t run = run_at(part, index);
    for (size_t at = 0; at < run.count; at++) *values++ = features[run.first + at];
  }
}

void whittle_part_support(const whittle_part_t *part, size_t support, float *values) {
  for (size_t at = 0; at < part->length; at++) values[at] = value_at(part, support * part->length + at);
}

#endif
