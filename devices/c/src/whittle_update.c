#include "whittle_update.h"

typedef struct {
  uint32_t release;
  uint32_t size; // Of the whole model.
  uint32_t offset;
  whittle_bytes_t piece;
} chunk_t;

static whittle_status_t check_address(const whittle_identity_t *identity, const whittle_envelope_t *envelope) {
  if (!whittle_bytes_equal_text(envelope->task, identity->task)) return WHITTLE_ERROR_TASK;
  return whittle_bytes_equal_text(envelope->audience, identity->profile) ? WHITTLE_OK : WHITTLE_ERROR_AUDIENCE;
}

static bool is_newer(const whittle_update_t *update, uint32_t release) {
  const uint32_t *running = whittle_update_running(update);
  return !running || release > *running;
}

static bool is_signed(const whittle_trust_t *trust, const whittle_model_t *model) {
  const whittle_bytes_t covered = whittle_model_signed_bytes(model);
  return trust->verify && trust->public_key &&
         trust->verify(whittle_model_signature(model), covered.data, covered.size, trust->public_key);
}

// Every check, with the signature last: it can take a small chip a second.
static whittle_status_t examine_slot(const whittle_update_t *update, unsigned slot, size_t size,
                                     whittle_model_t *model) {
  whittle_status_t status = whittle_model_open(model, whittle_slot_data(update->storage, slot), size);
  if (status == WHITTLE_OK) status = check_address(update->identity, &model->envelope);
  if (status == WHITTLE_OK && !is_newer(update, model->envelope.number)) status = WHITTLE_ERROR_STALE;
  if (status == WHITTLE_OK) status = whittle_stream_check(update->stream, model);
  if (status == WHITTLE_OK && !is_signed(update->trust, model)) status = WHITTLE_ERROR_SIGNATURE;
  return status;
}

static void run_slot(whittle_update_t *update, unsigned slot, const whittle_model_t *examined) {
  (void)whittle_stream_swap(update->stream, examined);
  update->spare = !slot;
}

static whittle_status_t run_first_model(whittle_update_t *update, whittle_model_t *model) {
  const whittle_bytes_t first = update->trust->first_model;
  if (first.size == 0) return WHITTLE_OK;
  whittle_status_t status = whittle_model_open(model, first.data, first.size);
  if (status == WHITTLE_OK && model->envelope.number > 0) status = check_address(update->identity, &model->envelope);
  return status == WHITTLE_OK ? whittle_stream_swap(update->stream, model) : status;
}

whittle_status_t whittle_update_init(whittle_update_t *update, whittle_stream_t *stream,
                                     const whittle_identity_t *identity, const whittle_storage_t *storage,
                                     const whittle_trust_t *trust) {
  *update = (whittle_update_t){.stream = stream, .identity = identity, .storage = storage, .trust = trust};
  whittle_model_t model;
  const whittle_status_t status = run_first_model(update, &model);
  // A slot was checked before it was committed, but perhaps by firmware with another key, sensor or limits.
  for (unsigned slot = 0; slot < 2; slot++) {
    const size_t size = whittle_slot_size(storage, slot);
    if (size > 0 && examine_slot(update, slot, size, &model) == WHITTLE_OK) run_slot(update, slot, &model);
  }
  return status;
}

static whittle_outcome_t refuse(whittle_update_t *update, whittle_status_t reason) {
  update->refusal = reason;
  return WHITTLE_UPDATE_REFUSED;
}

static whittle_outcome_t finish(whittle_update_t *update) {
  whittle_model_t model;
  const whittle_status_t status = examine_slot(update, update->spare, (size_t)update->size, &model);
  if (status != WHITTLE_OK) return refuse(update, status);
  if (!whittle_slot_commit(update->storage, update->spare, update->size)) return refuse(update, WHITTLE_ERROR_STORAGE);
  run_slot(update, update->spare, &model);
  return WHITTLE_UPDATE_SWAPPED;
}

// Takes the piece at `received`. Storage is written in whole units, and the odd bytes at a piece's end are simply
// asked for again, which spares a buffer.
static whittle_outcome_t append(whittle_update_t *update, whittle_bytes_t piece) {
  const whittle_storage_t *storage = update->storage;
  const bool is_last = piece.size == update->size - update->received;
  const size_t size = is_last ? piece.size : piece.size - piece.size % WHITTLE_WRITE_BYTES;
  if (size == 0) return WHITTLE_UPDATE_IGNORED;

  if (update->comparing && !whittle_slot_holds(storage, update->spare, (size_t)update->received, piece.data, size)) {
    update->comparing = false;
    if (update->received > 0) {
      update->received = 0;
      return WHITTLE_UPDATE_INCOMPLETE;
    }
  }
  if (!update->comparing) {
    const bool stored = (update->received > 0 || whittle_slot_erase(storage, update->spare)) &&
                        whittle_slot_write(storage, update->spare, (size_t)update->received, piece.data, size);
    if (!stored) return refuse(update, WHITTLE_ERROR_STORAGE);
  }
  update->received += (uint32_t)size;
  return is_last ? finish(update) : WHITTLE_UPDATE_INCOMPLETE;
}

static bool is_on_offer(const whittle_update_t *update, const chunk_t *chunk) {
  return chunk->release == update->release && chunk->size == update->size;
}

// Drops any other download. The number in a chunk is not signed: it only spares a download that would be refused.
static whittle_outcome_t start(whittle_update_t *update, const chunk_t *first) {
  // A refused release comes again every few minutes, and erasing for it each time would wear flash out in weeks.
  const bool was_examined = update->received == update->size && update->refusal != WHITTLE_ERROR_STORAGE;
  update->comparing = is_on_offer(update, first) && was_examined && update->refusal != WHITTLE_OK;
  update->release = first->release;
  update->size = first->size;
  update->received = 0;
  update->refusal = WHITTLE_OK;

  if (!is_newer(update, first->release)) {
    update->size = 0;
    if (first->release == *whittle_update_running(update)) return WHITTLE_UPDATE_CURRENT;
    return refuse(update, WHITTLE_ERROR_STALE);
  }
  if (first->size > whittle_slot_capacity(update->storage)) return refuse(update, WHITTLE_ERROR_SIZE);
  return append(update, first->piece);
}

whittle_outcome_t whittle_update_chunk(whittle_update_t *update, const uint8_t *payload, size_t size) {
  whittle_reader_t reader = whittle_reader(payload, size);
  chunk_t chunk;
  whittle_read_require(&reader, whittle_read_array(&reader) >= 4, WHITTLE_ERROR_FORMAT);
  chunk.release = whittle_read_integer(&reader, 0, UINT32_MAX);
  chunk.size = whittle_read_integer(&reader, 1, UINT32_MAX);
  chunk.offset = whittle_read_integer(&reader, 0, chunk.size - 1);
  chunk.piece = whittle_read_bin(&reader);
  if (reader.status != WHITTLE_OK || chunk.piece.size > chunk.size - chunk.offset) return WHITTLE_UPDATE_IGNORED;

  if (!whittle_update_is_incomplete(update) || !is_on_offer(update, &chunk)) {
    return chunk.offset == 0 ? start(update, &chunk) : WHITTLE_UPDATE_IGNORED;
  }
  if (chunk.offset == update->received) return append(update, chunk.piece);
  // Answering a repeated chunk would double the traffic from then on. An announcement, though, resumes the download.
  return chunk.offset == 0 ? WHITTLE_UPDATE_INCOMPLETE : WHITTLE_UPDATE_IGNORED;
}

static whittle_status_t read_number(const uint8_t *bytes, size_t size, uint32_t *number) {
  whittle_model_t model;
  const whittle_status_t status = whittle_model_open(&model, bytes, size);
  *number = status == WHITTLE_OK ? model.envelope.number : 0;
  return status;
}

whittle_outcome_t whittle_update_whole(whittle_update_t *update, const uint8_t *bytes, size_t size) {
  // An empty message is how a retained one is deleted.
  if (size == 0) return WHITTLE_UPDATE_IGNORED;
  chunk_t only = {.size = (uint32_t)size, .piece = {bytes, size}};
  const whittle_status_t status = read_number(bytes, size, &only.release);
  if (status == WHITTLE_OK) return start(update, &only);
  update->release = update->size = 0;
  return refuse(update, status);
}
