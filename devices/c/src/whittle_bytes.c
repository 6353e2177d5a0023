#include "whittle_bytes.h"

bool whittle_bytes_equal_text(whittle_bytes_t bytes, const char *text) {
  size_t at = 0;
  while (at < bytes.size && text[at] != '\0' && (uint8_t)text[at] == bytes.data[at]) at++;
  return at == bytes.size && text[at] == '\0';
}

// Bit by bit: a model is checked once, and a table would cost a kilobyte of flash.
uint32_t whittle_crc32_continue(uint32_t before, const uint8_t *data, size_t size) {
  const uint32_t polynomial = 0xedb88320u;
  uint32_t crc = ~before;
  for (size_t at = 0; at < size; at++) {
    crc ^= data[at];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? polynomial : 0);
  }
  return ~crc;
}

uint32_t whittle_crc32(const uint8_t *data, size_t size) {
  return whittle_crc32_continue(0, data, size);
}

uint32_t whittle_uint32_at(const uint8_t *table, size_t index) {
  const uint8_t *bytes = table + 4 * index;
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

uint32_t whittle_varint_next(const uint8_t **at) {
  uint32_t number = 0;
  for (unsigned shift = 0;; shift += 7) {
    const uint8_t byte = *(*at)++;
    number |= (uint32_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return number;
  }
}
