// Borrowed bytes, and the little-endian numbers in them. Nothing here assumes alignment: a Cortex-M0 would fault.
#ifndef WHITTLE_BYTES_H
#define WHITTLE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Text is UTF-8 with no terminating zero: print it with "%.*s".
typedef struct {
  const uint8_t *data;
  size_t size;
} whittle_bytes_t;

bool whittle_bytes_equal_text(whittle_bytes_t bytes, const char *text);

// The CRC-32 of zlib.
uint32_t whittle_crc32(const uint8_t *data, size_t size);

// The same over bytes that follow those whose CRC is `before`.
uint32_t whittle_crc32_continue(uint32_t before, const uint8_t *data, size_t size);

// The entry at `index` of a table.
static inline uint16_t whittle_uint16_at(const uint8_t *table, size_t index) {
  return (uint16_t)(table[2 * index] | (unsigned)table[2 * index + 1] << 8);
}
uint32_t whittle_uint32_at(const uint8_t *table, size_t index);

// Reads one number of a table that `whittle_read_varints` has checked, and moves `at` past it.
uint32_t whittle_varint_next(const uint8_t **at);

#ifdef __cplusplus
}
#endif
#endif
