#include "whittle_model.h"

#include "whittle_limits.h"

// 4 MiB, where a chip can address that much.
#define MODEL_BYTES_MAX (SIZE_MAX > UINT16_MAX ? UINT32_C(4) << 20 : SIZE_MAX - 1)
#define CLASSES_MAX 255
#define FEATURES_MAX 8192
#define INPUTS_FIELDS 4
#define CHECKSUM_BYTES 4
#define CHECKSUM_FIELD_BYTES 6

// An array of ten, then "WHT". The format's version follows in one byte.
static const char MAGIC[] = "\x9a\xa3WHT";
#define MAGIC_BYTES (sizeof MAGIC - 1)
#define HEAD_BYTES (MAGIC_BYTES + 1)

// The parts at fixed places, which can be checked before anything is parsed.
static whittle_status_t check_frame(const uint8_t *bytes, size_t size) {
  if (size < HEAD_BYTES + WHITTLE_TRAILER_BYTES || size > MODEL_BYTES_MAX) return WHITTLE_ERROR_FORMAT;
  if (!whittle_bytes_equal_text((whittle_bytes_t){bytes, MAGIC_BYTES}, MAGIC)) return WHITTLE_ERROR_FORMAT;
  if (bytes[MAGIC_BYTES] < 1 || bytes[MAGIC_BYTES] > WHITTLE_FORMAT_MAX) return WHITTLE_ERROR_VERSION;
  const uint32_t stored = whittle_uint32_at(bytes + size - CHECKSUM_BYTES, 0);
  return stored == whittle_crc32(bytes, size - CHECKSUM_FIELD_BYTES) ? WHITTLE_OK : WHITTLE_ERROR_CHECKSUM;
}

// An array of 1 to `count_max` texts. Gives how many, and where the first starts.
static uint32_t read_names(whittle_reader_t *reader, uint32_t count_max, const uint8_t **first) {
  const uint32_t count = whittle_read_array(reader);
  whittle_read_expect(reader, count >= 1 && count <= count_max);
  *first = reader->at;
  for (uint32_t at = 0; at < count; at++) whittle_read_text(reader);
  return count;
}

static void read_inputs(whittle_model_t *model, whittle_reader_t *reader) {
  const uint32_t additions = whittle_read_fields(reader, INPUTS_FIELDS);
  model->width = (uint16_t)whittle_read_integer(reader, 1, UINT16_MAX);
  const whittle_bytes_t indexes = whittle_read_bin(reader);
  model->column_indexes = indexes.data;
  model->column_count = (uint16_t)read_names(reader, model->width, &model->column_names);
  whittle_read_expect(reader, indexes.size == (uint32_t)model->column_count * 2);
  for (size_t column = 0; column < indexes.size / 2; column++) {
    whittle_read_expect(reader, whittle_model_column_index(model, column) < model->width);
  }

  const bool takes_vectors = whittle_read_nil(reader);
  if (!takes_vectors) whittle_signal_read(&model->signal, reader, model->column_count);
  model->feature_count = takes_vectors ? model->column_count : model->signal.feature_count;
  whittle_read_expect(reader, model->feature_count <= FEATURES_MAX);
  whittle_read_require(reader, model->feature_count <= WHITTLE_FEATURES_MAX, WHITTLE_ERROR_LIMITS);
  whittle_read_skip(reader, additions);
}

#if WHITTLE_EVENTS || WHITTLE_STATES
// Of the classifier that comes next. It reads from a copy.
static uint32_t next_kind(whittle_reader_t reader) {
  whittle_read_array(&reader);
  return whittle_read_integer(&reader, 0, UINT32_MAX);
}
#endif

// A classifier, and what stands around it.
static void read_wrapped(whittle_model_t *model, whittle_reader_t *reader) {
#if WHITTLE_STATES
  enum { STATES_KIND = 5, STATES_FIELDS = 3 };
  if (WHITTLE_IS_PACKED(reader->format) && next_kind(*reader) == STATES_KIND) {
    const uint32_t additions = whittle_read_fields(reader, STATES_FIELDS);
    whittle_read_skip(reader, 1);
    whittle_classifier_read(&model->classifier, reader, model->feature_count, model->class_count);
    const whittle_bytes_t waits = whittle_read_bin(reader);
    whittle_read_expect(reader, waits.size == 2 * sizeof(uint32_t) * model->class_count);
    for (size_t at = 0; at < waits.size / sizeof(uint32_t); at++) {
      whittle_read_expect(reader, whittle_uint32_at(waits.data, at) <= UINT32_C(86400000));
    }
    model->waits = waits.data;
    whittle_read_skip(reader, additions);
    return;
  }
#endif
#if WHITTLE_EVENTS
  if (WHITTLE_IS_PACKED(reader->format) && next_kind(*reader) == WHITTLE_DETECTOR_KIND) {
    const uint32_t additions = whittle_read_fields(reader, 2 + WHITTLE_DETECTOR_FIELDS);
    whittle_read_skip(reader, 1);
    whittle_read_expect(reader, model->signal.window > 0 && next_kind(*reader) == WHITTLE_PROJECTION_KIND);
    whittle_classifier_read(&model->classifier, reader, model->feature_count, model->class_count);
    whittle_detector_read(&model->detector, reader, model->column_count, model->class_count);
    whittle_read_skip(reader, additions);
    return;
  }
#endif
  whittle_classifier_read(&model->classifier, reader, model->feature_count, model->class_count);
}

whittle_status_t whittle_model_open(whittle_model_t *model, const uint8_t *bytes, size_t size) {
  *model = (whittle_model_t){.bytes = {bytes, size}};
  const whittle_status_t frame = check_frame(bytes, size);
  if (frame != WHITTLE_OK) return frame;

  whittle_reader_t reader = whittle_reader(bytes + HEAD_BYTES, size - HEAD_BYTES);
  reader.format = bytes[MAGIC_BYTES];
  model->envelope.task = whittle_read_text(&reader);
  model->envelope.audience = whittle_read_text(&reader);
  model->envelope.number = whittle_read_integer(&reader, 0, UINT32_MAX);
  read_inputs(model, &reader);
  model->class_count = (uint8_t)read_names(&reader, CLASSES_MAX, &model->class_names);
  read_wrapped(model, &reader);

  // Otherwise part of the model could lie outside what is signed.
  whittle_read_expect(&reader, reader.left == WHITTLE_TRAILER_BYTES);
  whittle_read_table(&reader, WHITTLE_SIGNATURE_BYTES);
  whittle_read_table(&reader, CHECKSUM_BYTES);
  return reader.status;
}

// Walking to a name is cheap beside a window's features, and an index of them would cost RAM.
static whittle_bytes_t name_at(const whittle_model_t *model, const uint8_t *first, size_t index) {
  whittle_reader_t reader = whittle_reader(first, model->bytes.size - (size_t)(first - model->bytes.data));
  whittle_read_skip(&reader, (uint32_t)index);
  return whittle_read_text(&reader);
}

whittle_bytes_t whittle_model_class_name(const whittle_model_t *model, size_t class_index) {
#if WHITTLE_REJECT
  static const uint8_t unknown[] = "unknown";
  if (class_index == WHITTLE_UNKNOWN) return (whittle_bytes_t){unknown, sizeof unknown - 1};
#endif
  return name_at(model, model->class_names, class_index);
}

#if WHITTLE_EVENTS || WHITTLE_STATES
uint8_t whittle_model_find_class(const whittle_model_t *model, uint32_t key) {
  uint8_t at = 0;
  while (at < model->class_count && whittle_class_key(whittle_model_class_name(model, at)) != key) at++;
  return at;
}
#endif

whittle_bytes_t whittle_model_column_name(const whittle_model_t *model, size_t column) {
  return name_at(model, model->column_names, column);
}

uint16_t whittle_model_column_index(const whittle_model_t *model, size_t column) {
  return whittle_uint16_at(model->column_indexes, column);
}
