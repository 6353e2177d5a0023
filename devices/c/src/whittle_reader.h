// Reads MessagePack in place, from bytes that may be hostile.
//
// The first failure sticks: from then on every read gives its least value and moves nowhere. So a parser reads
// straight through, and looks at `status` once before it trusts what it got.
#ifndef WHITTLE_READER_H
#define WHITTLE_READER_H

#include "whittle_bytes.h"
#include "whittle_limits.h"
#include "whittle_status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const uint8_t *at;
  size_t left;
  whittle_status_t status; // A value of the wrong type, out of range or cut short is WHITTLE_ERROR_FORMAT.
  uint8_t format;          // Of the model that it reads, if it reads one.
} whittle_reader_t;

// Whether a model's format packs its tables. A build for format 1 alone knows at compile time that it does not.
#define WHITTLE_IS_PACKED(format) (WHITTLE_FORMAT_MAX > 1 && (format) > 1)

whittle_reader_t whittle_reader(const uint8_t *data, size_t size);

// Fails the reader with `failure` unless `condition` holds. Gives whether the reader is still sound.
bool whittle_read_require(whittle_reader_t *reader, bool condition, whittle_status_t failure);

// The same, for WHITTLE_ERROR_FORMAT.
bool whittle_read_expect(whittle_reader_t *reader, bool condition);

// An integer of any width, from `min` to `max`.
uint32_t whittle_read_integer(whittle_reader_t *reader, uint32_t min, uint32_t max);

// How many elements, or pairs, follow. That is never more than the bytes left, so it may bound a loop.
uint32_t whittle_read_array(whittle_reader_t *reader);
uint32_t whittle_read_map(whittle_reader_t *reader);

// An array of `known` fields at least. Gives how many more there are, to be skipped after them.
uint32_t whittle_read_fields(whittle_reader_t *reader, uint32_t known);

whittle_bytes_t whittle_read_text(whittle_reader_t *reader);
whittle_bytes_t whittle_read_bin(whittle_reader_t *reader);

// A `bin` of exactly `size` bytes.
const uint8_t *whittle_read_table(whittle_reader_t *reader, uint32_t size);

// A `bin` of bytes that are each below `bound`.
whittle_bytes_t whittle_read_indexes(whittle_reader_t *reader, size_t bound);

// A `bin` of float32 that are each finite.
whittle_bytes_t whittle_read_floats(whittle_reader_t *reader);

// A `bin` of whole varints, of up to four bytes each. Its `size` counts those, and is 0 on failure.
whittle_bytes_t whittle_read_varints(whittle_reader_t *reader);

// Takes the next value only if it is nil.
bool whittle_read_nil(whittle_reader_t *reader);

// Passes over `count` values of any type but an extension, however deeply they nest, without recursion.
void whittle_read_skip(whittle_reader_t *reader, uint32_t count);

// The text under a key of a message that is a map, such as the "error" of WHITTLE_ROUTE_ERRORS. Empty if there is none.
static inline whittle_bytes_t whittle_find_text(const uint8_t *payload, size_t size, const char *key) {
  whittle_reader_t reader = whittle_reader(payload, size);
  for (uint32_t pairs = whittle_read_map(&reader); pairs > 0; pairs--) {
    if (whittle_bytes_equal_text(whittle_read_text(&reader), key)) return whittle_read_text(&reader);
    whittle_read_skip(&reader, 1);
  }
  const whittle_bytes_t none = {payload, 0};
  return none;
}

#ifdef __cplusplus
}
#endif
#endif
