// Lets a test call the runtime, the same way on the host and on a chip. It reads the file "requests" and writes
// "replies", in little-endian words. A request is its kind, a size in bytes and a payload. A reply is the instructions
// and the stack that the calls took, the instructions of the longest push, a number of words and those words.
// test/c/probe.ts is the other end.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "meter.h"
#include "whittle.h"
#include "whittle_features.h"

typedef enum {
  SENSOR,
  MODEL,
  PUSH,
  PUSH_COUNTS,
  RESET,
  NEEDS,
  FEATURES,
  CLASSIFY,
  SIZES,
  SPIN,
  DETECT,
  SCALE
} request_t;

// An AVR addresses 64 kB in all.
#ifdef __AVR__
#define PAYLOAD_WORDS 3072
#define SLOT_BYTES 8192
#define REPLY_WORDS 1024
#define WINDOW_MAX 512
#else
#define PAYLOAD_WORDS 65536
#define SLOT_BYTES 163840
#define REPLY_WORDS 8192
#define WINDOW_MAX WHITTLE_WINDOW_MAX
#endif
#define NAMES_MAX 256

static union {
  uint32_t words[PAYLOAD_WORDS];
  float floats[PAYLOAD_WORDS];
  int16_t counts[2 * PAYLOAD_WORDS];
  uint8_t bytes[4 * PAYLOAD_WORDS];
} payload;

static union {
  uint32_t words[REPLY_WORDS];
  float floats[REPLY_WORDS];
} reply;
static uint32_t reply_words;
static uint32_t longest_push;

static whittle_stream_t stream;
static float memory[WHITTLE_STREAM_FLOATS(4, WINDOW_MAX) + WHITTLE_MIXTURE_FLOATS];

static void answer(uint32_t word) {
  if (reply_words == REPLY_WORDS) abort();
  reply.words[reply_words++] = word;
}

// The word for a decision's or a prediction's confidence has any anomaly score in its upper half.
#if WHITTLE_REJECT
#define MEASURES(said) ((uint32_t)(said).anomaly << 16 | (said).confidence)
#else
#define MEASURES(said) (said).confidence
#endif

// The number of values, the longest window, how many floats too few to lend, and any names, each ended by a zero.
static cost_t describe_sensor(size_t size) {
  static char text[8 * NAMES_MAX];
  static const char *names[NAMES_MAX];
  const size_t text_size = size - 3 * sizeof(uint32_t);
  const uint16_t width = (uint16_t)payload.words[0], window_max = (uint16_t)payload.words[1];
  const size_t needed = window_max ? WHITTLE_WINDOW_FLOATS(width, window_max) + whittle_transform_size(window_max) : 0;
  const size_t lent = needed - (size_t)payload.words[2] + WHITTLE_MIXTURE_FLOATS;
  if (text_size > sizeof text || lent > sizeof memory / sizeof *memory) abort();
  memcpy(text, &payload.words[3], text_size);
  for (size_t at = 0, count = 0; at < text_size; at += strlen(text + at) + 1) names[count++] = text + at;

  const whittle_sensor_t sensor = {text_size ? names : NULL, width, window_max};
  meter_start();
  answer(whittle_stream_init(&stream, &sensor, memory, lent));
  return meter_stop();
}

static cost_t offer_model(size_t size) {
  static uint8_t slots[2][SLOT_BYTES];
  static size_t spare;
  if (size > SLOT_BYTES) abort();
  // Against the end of the slot, so that models of different sizes meet every alignment.
  uint8_t *bytes = memcpy(slots[spare] + SLOT_BYTES - size, payload.bytes, size);

  whittle_model_t model;
  meter_start();
  whittle_status_t status = whittle_model_open(&model, bytes, size);
  if (status == WHITTLE_OK) status = whittle_stream_swap(&stream, &model);
  const cost_t cost = meter_stop();
  if (status == WHITTLE_OK) spare = 1 - spare;
  for (const char *letter = whittle_status_name(status); *letter; letter++) answer((uint8_t)*letter);
  return cost;
}

static void set_scales(size_t size) {
  static float scales[WHITTLE_CHANNELS_MAX];
  whittle_stream_scale(&stream, memcpy(scales, payload.floats, size));
}

// A row of counts starts with one more, which says which of the rest are missing.
static size_t row_bytes(bool counts) {
  return counts ? (stream.sensor.count + 1u) * sizeof(int16_t) : stream.sensor.count * sizeof(float);
}

static bool push_row(size_t offset, bool counts, whittle_prediction_t *prediction) {
  const int16_t *row = &payload.counts[offset / sizeof(int16_t)];
  if (counts) return whittle_stream_push_counts(&stream, row + 1, (uint16_t)row[0], prediction);
#if WHITTLE_INTEGER
  abort();
#else
  return whittle_stream_push(&stream, &payload.floats[offset / sizeof(float)], prediction);
#endif
}

static cost_t push_rows(size_t size, bool counts) {
  const size_t step = row_bytes(counts);
  meter_start();
  for (size_t offset = 0; offset < size; offset += step) {
    whittle_prediction_t prediction;
    const uint32_t before = meter_instructions();
    if (push_row(offset, counts, &prediction)) {
      answer(prediction.class_index);
      answer(MEASURES(prediction));
    }
    const uint32_t taken = meter_instructions() - before;
    if (taken > longest_push) longest_push = taken;
  }
  return meter_stop();
}

#if WHITTLE_EVENTS
static void answer_event(size_t pushed) {
  whittle_event_t event;
  if (!whittle_stream_take_event(&stream, &event)) return;
  const uint32_t words[] = {(uint32_t)pushed, event.began_ms_ago, event.ended_ms_ago,
                            event.confidence, event.count,        (uint32_t)event.label.size};
  for (size_t at = 0; at < sizeof words / sizeof *words; at++) answer(words[at]);
  for (size_t at = 0; at < event.label.size; at++) answer(event.label.data[at]);
}
#endif

// Answers with the event of the last reset or swap, and those of these rows, each after how many rows it came.
static cost_t detect(size_t size) {
  meter_start();
#if WHITTLE_EVENTS
  answer_event(0);
  const size_t step = row_bytes(WHITTLE_INTEGER);
  for (size_t row = 0; row < size / step; row++) {
    whittle_prediction_t prediction;
    if (push_row(row * step, WHITTLE_INTEGER, &prediction)) answer_event(row + 1);
  }
#endif
  (void)size;
  return meter_stop();
}

// One window, channel after channel. In an integer build they are counts, and each channel's scale comes first.
static cost_t compute_features(void) {
  const whittle_signal_t *signal = &stream.model.signal;
  whittle_column_t channels[WHITTLE_CHANNELS_MAX];
  for (size_t at = 0; at < signal->channel_count; at++) {
#if WHITTLE_INTEGER
    const size_t first = 2u * signal->channel_count + at * signal->window;
    channels[at] = (whittle_column_t){&payload.counts[first], payload.floats[at]};
#else
    channels[at] = &payload.floats[at * signal->window];
#endif
  }
  reply_words = signal->feature_count;
  meter_start();
  whittle_features_compute(signal, channels, memory, reply.floats);
  return meter_stop();
}

static cost_t classify(void) {
  meter_start();
  const whittle_decision_t decision = whittle_classify(&stream.model.classifier, payload.floats, memory);
  const cost_t cost = meter_stop();
  answer(decision.class_index);
  answer(MEASURES(decision));
  return cost;
}

static cost_t spin(void) {
  meter_start();
  meter_spin((uint16_t)payload.words[0]);
  return meter_stop();
}

static cost_t serve(request_t request, size_t size) {
  switch (request) {
  case SENSOR: return describe_sensor(size);
  case MODEL: return offer_model(size);
  case PUSH: return push_rows(size, false);
  case PUSH_COUNTS: return push_rows(size, true);
  case FEATURES: return compute_features();
  case CLASSIFY: return classify();
  case SPIN: return spin();
  case DETECT: return detect(size);
  case RESET: whittle_stream_reset(&stream); break;
  case NEEDS:
    for (uint16_t place = 0; place < stream.sensor.count; place++) {
      if (whittle_stream_needs(&stream, place)) answer(place);
    }
    break;
  case SCALE: set_scales(size); break;
  case SIZES:
    answer(sizeof(whittle_device_t));
    answer((uint32_t)(WHITTLE_WINDOW_FLOATS(stream.sensor.count, stream.sensor.window_max) * sizeof(float)));
    answer(whittle_stream_lag(&stream));
    break;
  }
  return (cost_t){0, 0};
}

int main(void) {
  FILE *requests = fopen("requests", "rb");
  FILE *replies = fopen("replies", "wb");
  if (!requests || !replies) return EXIT_FAILURE;
  for (uint32_t head[2]; fread(head, sizeof head, 1, requests) == 1;) {
    const size_t size = (size_t)head[1];
    if (head[1] > sizeof payload || fread(&payload, 1, size, requests) != size) return EXIT_FAILURE;
    reply_words = longest_push = 0;
    const cost_t cost = serve((request_t)head[0], size);
    fwrite(&cost, sizeof cost, 1, replies);
    fwrite(&longest_push, sizeof longest_push, 1, replies);
    fwrite(&reply_words, sizeof reply_words, 1, replies);
    fwrite(&reply, sizeof(uint32_t), (size_t)reply_words, replies);
  }
  fclose(requests);
  return fclose(replies) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
