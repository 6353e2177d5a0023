// Replaces a stream's model with a newer one, safely.
//
// A download goes into the spare slot, and is checked whole, where it lies, before that slot is committed and the
// stream is swapped. The running model's slot is never touched, so a refusal or a power cut leaves it as it was.
// This file sends nothing and has no clock: each call says what the caller should tell the gateway.
#ifndef WHITTLE_UPDATE_H
#define WHITTLE_UPDATE_H

#include "whittle_slots.h"
#include "whittle_stream.h"
#include "whittle_topic.h"

#ifdef __cplusplus
extern "C" {
#endif

#define WHITTLE_PUBLIC_KEY_BYTES 32

// What the firmware was built to believe.
typedef struct {
  // Checks an Ed25519 signature. With no function or no key, every update is refused.
  bool (*verify)(const uint8_t *signature, const uint8_t *message, size_t size, const uint8_t *public_key);
  const uint8_t *public_key;
  // Runs until a slot holds a higher release. It needs no signature, and a release 0 suits any task. May be empty.
  whittle_bytes_t first_model;
} whittle_trust_t;

// Reads a key as `whittle key` prints it. Gives false unless the text is 64 hex digits.
static inline bool whittle_public_key_from_hex(uint8_t *key, const char *text) {
  for (size_t at = 0; at < 2 * WHITTLE_PUBLIC_KEY_BYTES; at++) {
    const char digit = text[at], letter = (char)(digit | 0x20);
    const int value = digit >= '0' && digit <= '9'     ? digit - '0'
                      : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10
                                                       : -1;
    if (value < 0) return false;
    key[at / 2] = (uint8_t)(at % 2 ? key[at / 2] | value : value << 4);
  }
  return text[2 * WHITTLE_PUBLIC_KEY_BYTES] == '\0';
}

typedef enum {
  WHITTLE_UPDATE_IGNORED,    // A repeated, stray or malformed chunk. Say nothing.
  WHITTLE_UPDATE_INCOMPLETE, // Ask for the chunk of `release` at `received`.
  WHITTLE_UPDATE_CURRENT,    // That release is already running. Report it, since the gateway seems not to know.
  WHITTLE_UPDATE_SWAPPED,    // The new release is running. Report it.
  WHITTLE_UPDATE_REFUSED     // Report `refusal` and `release`.
} whittle_outcome_t;

// Firmware may read the first four, which describe the release that was offered last.
typedef struct {
  uint32_t release;
  uint32_t size;
  uint32_t received;
  whittle_status_t refusal;
  bool comparing; // The spare slot may hold these very bytes, from when they were refused before.
  uint8_t spare;
  whittle_stream_t *stream;
  const whittle_identity_t *identity;
  const whittle_storage_t *storage;
  const whittle_trust_t *trust;
} whittle_update_t;

// Borrows all four for good, and runs on a fresh `stream` the highest release that passes every check. Gives why the
// first model cannot run, if so; the slots are read and updates work all the same.
whittle_status_t whittle_update_init(whittle_update_t *update, whittle_stream_t *stream,
                                     const whittle_identity_t *identity, const whittle_storage_t *storage,
                                     const whittle_trust_t *trust);

// Takes a payload from WHITTLE_ROUTE_CHUNKS.
whittle_outcome_t whittle_update_chunk(whittle_update_t *update, const uint8_t *payload, size_t size);

// Takes a whole model, from WHITTLE_ROUTE_MODELS or from anywhere else, and copies it.
whittle_outcome_t whittle_update_whole(whittle_update_t *update, const uint8_t *bytes, size_t size);

static inline bool whittle_update_is_incomplete(const whittle_update_t *update) {
  return update->refusal == WHITTLE_OK && update->received < update->size;
}

// The number of the running release, or NULL while there is none.
static inline const uint32_t *whittle_update_running(const whittle_update_t *update) {
  return update->stream->model.bytes.data ? &update->stream->model.envelope.number : NULL;
}

#ifdef __cplusplus
}
#endif
#endif
