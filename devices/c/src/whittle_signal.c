#include "whittle_signal.h"

#include "whittle_float.h"
#include "whittle_inline.h"
#include "whittle_source.h"

#define SIGNAL_FIELDS 7
#define CHANNELS_MAX 64
#define FEATURE_BYTES 6
#define SOURCES_MAX 256

enum { TRAIT_SCALE, TRAIT_RATE, TRAITS };

size_t whittle_transform_size(size_t window) {
  size_t size = 1;
  while (size < window) size *= 2;
  return size;
}

// How many of `a` and `b` a packed code holds.
WHITTLE_INLINE size_t argument_count(whittle_feature_kind_t kind) {
  const whittle_takes_t takes = whittle_kind_takes(kind);
  return takes == WHITTLE_TAKES_NOTHING ? 0 : takes < WHITTLE_TAKES_BINS ? 1 : 2;
}

// A number that is too large stays too large. Nearly all take one byte, and a window reads each many times.
WHITTLE_INLINE uint16_t next_number(const uint8_t **code) {
  if (WHITTLE_INTEGER && **code < 0x80) return *(*code)++;
  const uint32_t number = whittle_varint_next(code);
  return number < UINT16_MAX ? (uint16_t)number : UINT16_MAX;
}

static bool is_known(unsigned code, unsigned format) {
  if (code >= WHITTLE_FEATURE_KIND_COUNT) return false;
  const whittle_feature_kind_t kind = (whittle_feature_kind_t)code;
  return whittle_kind_bank(kind) <= format && (WHITTLE_MIXTURES || !whittle_kind_is_run(kind));
}

static bool has_sound_arguments(whittle_feature_t feature, uint32_t source_count, size_t window) {
  switch (whittle_kind_takes(feature.kind)) {
  case WHITTLE_TAKES_NOTHING: return true;
  case WHITTLE_TAKES_LAG: return feature.a < window;
  case WHITTLE_TAKES_SOURCE: return feature.a < source_count;
  case WHITTLE_TAKES_SAMPLES:
  case WHITTLE_TAKES_EACH_SAMPLE: return feature.a < feature.b && feature.b <= window;
  default: return feature.a < feature.b && feature.b <= whittle_transform_size(window) / 2 + 1;
  }
}

// The size of `codes` counts varints where they are packed, and otherwise bytes.
static void check_features(whittle_signal_t *signal, whittle_reader_t *reader, whittle_bytes_t codes,
                           uint32_t source_count) {
  const bool is_packed = WHITTLE_IS_PACKED(signal->format);
  if (source_count > SOURCES_MAX) source_count = SOURCES_MAX;
  signal->features = codes.data;
  uint32_t count = 0;
  do {
    const uint8_t *first = codes.data;
    if (!whittle_read_expect(reader, codes.size > 0)) return;
    const unsigned kind = is_packed ? next_number(&first) : *first;
    if (!whittle_read_require(reader, is_known(kind, signal->format), WHITTLE_ERROR_VERSION)) return;
    const size_t size = is_packed ? 2 + argument_count((whittle_feature_kind_t)kind) : FEATURE_BYTES;
    if (!whittle_read_expect(reader, size <= codes.size)) return;
    codes.size -= size;
    const whittle_feature_t feature = whittle_signal_next_feature(signal, &codes.data);
    count += (uint32_t)whittle_feature_length(feature);
    whittle_read_expect(reader, feature.source < source_count && count <= UINT16_MAX &&
                                    has_sound_arguments(feature, source_count, signal->window));
  } while (codes.size > 0);
  signal->feature_count = (uint16_t)count;
}

void whittle_signal_read(whittle_signal_t *signal, whittle_reader_t *reader, size_t channel_count) {
  const bool is_packed = WHITTLE_IS_PACKED(reader->format);
  const uint32_t additions = whittle_read_fields(reader, is_packed ? SIGNAL_FIELDS + 1 : SIGNAL_FIELDS);
  signal->format = reader->format;
  whittle_read_require(reader, whittle_read_integer(reader, 0, UINT32_MAX) == signal->format, WHITTLE_ERROR_VERSION);
  whittle_read_expect(reader, channel_count <= CHANNELS_MAX);
  whittle_read_require(reader, channel_count <= WHITTLE_CHANNELS_MAX, WHITTLE_ERROR_LIMITS);
  signal->channel_count = (uint8_t)channel_count;

  const whittle_bytes_t rate = whittle_read_floats(reader);
  signal->rate_hz = rate.size == sizeof(float) ? whittle_float_at(rate.data, 0) : 0;
  whittle_read_expect(reader, signal->rate_hz > 0);
  signal->window = (uint16_t)whittle_read_integer(reader, WHITTLE_WINDOW_MIN, WHITTLE_WINDOW_MAX);
  signal->hop = (uint16_t)whittle_read_integer(reader, 1, signal->window);

  const whittle_bytes_t traits = whittle_read_floats(reader);
  whittle_read_expect(reader, traits.size == 0 || traits.size == TRAITS * channel_count * sizeof(float));
  signal->traits = traits.size > 0 ? traits.data : NULL;

  const whittle_bytes_t axes = whittle_read_indexes(reader, channel_count);
  whittle_read_expect(reader, axes.size % WHITTLE_AXES == 0);
  signal->magnitudes = axes.data;
  signal->sensor_count = (uint32_t)(axes.size / WHITTLE_AXES);

  const whittle_bytes_t codes = is_packed ? whittle_read_varints(reader) : whittle_read_bin(reader);
  const bool is_aligned = is_packed && !whittle_read_nil(reader);
  if (is_aligned) {
    signal->gravity = (uint8_t)whittle_read_integer(reader, 0, UINT8_MAX);
    whittle_read_expect(reader, signal->gravity < signal->sensor_count);
  }
  const uint32_t derived_count = signal->sensor_count * (is_aligned ? WHITTLE_DERIVATIONS : 1);
  check_features(signal, reader, codes, signal->channel_count + derived_count);
  whittle_read_skip(reader, additions);
}

whittle_feature_t whittle_signal_next_feature(const whittle_signal_t *signal, const uint8_t **code) {
  if (!WHITTLE_IS_PACKED(signal->format)) {
    const uint8_t *bytes = *code;
    *code += FEATURE_BYTES;
    return (whittle_feature_t){(whittle_feature_kind_t)bytes[0], bytes[1], whittle_uint16_at(bytes, 1),
                               whittle_uint16_at(bytes, 2)};
  }
  const whittle_feature_kind_t kind = (whittle_feature_kind_t)next_number(code);
  const size_t arguments = argument_count(kind);
  const uint16_t source = next_number(code);
  const uint16_t a = arguments > 0 ? next_number(code) : 0;
  return (whittle_feature_t){kind, source, a, arguments > 1 ? next_number(code) : 0};
}

whittle_feature_t whittle_signal_feature(const whittle_signal_t *signal, size_t index) {
  const uint8_t *code = signal->features;
  for (; index > 0; index--) whittle_signal_next_feature(signal, &code);
  return whittle_signal_next_feature(signal, &code);
}

float whittle_signal_scale(const whittle_signal_t *signal, size_t channel) {
  return signal->traits ? whittle_float_at(signal->traits, TRAITS * channel + TRAIT_SCALE) : 1;
}

float whittle_signal_channel_rate_hz(const whittle_signal_t *signal, size_t channel) {
  const float own_hz = signal->traits ? whittle_float_at(signal->traits, TRAITS * channel + TRAIT_RATE) : 0;
  return own_hz > 0 && own_hz < signal->rate_hz ? own_hz : signal->rate_hz;
}

float whittle_signal_hold_s(const whittle_signal_t *signal, size_t channel) {
  return signal->traits ? -whittle_float_at(signal->traits, TRAITS * channel + TRAIT_RATE) : 0;
}
