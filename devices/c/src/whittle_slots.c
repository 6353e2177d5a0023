#include "whittle_slots.h"

#include <string.h>

#if WHITTLE_WRITE_BYTES != 4 && WHITTLE_WRITE_BYTES != 8 && WHITTLE_WRITE_BYTES != 16 && WHITTLE_WRITE_BYTES != 32
#error "WHITTLE_WRITE_BYTES must be 4, 8, 16 or 32"
#endif

size_t whittle_slot_capacity(const whittle_storage_t *storage) {
  const size_t units = storage->slot_bytes / WHITTLE_WRITE_BYTES;
  return units > 0 ? (units - 1) * WHITTLE_WRITE_BYTES : 0;
}

size_t whittle_slot_size(const whittle_storage_t *storage, unsigned slot) {
  const size_t capacity = whittle_slot_capacity(storage);
  if (capacity == 0) return 0;
  const uint32_t size = whittle_uint32_at(storage->slots[slot], 0);
  return size <= capacity ? (size_t)size : 0;
}

bool whittle_slot_holds(const whittle_storage_t *storage, unsigned slot, size_t offset, const uint8_t *data,
                        size_t size) {
  const uint8_t *stored = whittle_slot_data(storage, slot) + offset;
  while (size > 0 && stored[size - 1] == data[size - 1]) size--;
  return size == 0;
}

// A slot without callbacks is the caller's RAM. It is const only so that flash can be lent without a cast.
static uint8_t *writable(const whittle_storage_t *storage, unsigned slot) {
  return (uint8_t *)storage->slots[slot];
}

static bool write_units(const whittle_storage_t *storage, unsigned slot, size_t at, const uint8_t *data, size_t size) {
  if (storage->write) return size == 0 || storage->write(storage->context, slot, at, data, size);
  memcpy(writable(storage, slot) + at, data, size);
  return true;
}

static bool write_padded(const whittle_storage_t *storage, unsigned slot, size_t at, const uint8_t *data, size_t size) {
  const size_t rest = size % WHITTLE_WRITE_BYTES;
  const size_t whole = size - rest;
  uint8_t last[WHITTLE_WRITE_BYTES] = {0};
  memcpy(last, data + whole, rest);
  return write_units(storage, slot, at, data, whole) &&
         (rest == 0 || write_units(storage, slot, at + whole, last, sizeof last));
}

bool whittle_slot_erase(const whittle_storage_t *storage, unsigned slot) {
  if (storage->erase) return storage->erase(storage->context, slot);
  memset(writable(storage, slot), 0, WHITTLE_WRITE_BYTES);
  return true;
}

bool whittle_slot_write(const whittle_storage_t *storage, unsigned slot, size_t offset, const uint8_t *data,
                        size_t size) {
  return write_padded(storage, slot, WHITTLE_WRITE_BYTES + offset, data, size);
}

bool whittle_slot_commit(const whittle_storage_t *storage, unsigned slot, uint32_t size) {
  const uint8_t header[] = {(uint8_t)size, (uint8_t)(size >> 8), (uint8_t)(size >> 16), (uint8_t)(size >> 24)};
  // A header that did not take would go unnoticed until the next start, which would run the older release.
  return write_padded(storage, slot, 0, header, sizeof header) && whittle_slot_size(storage, slot) == size;
}
