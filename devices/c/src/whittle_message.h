// Everything that a device says, as specified in docs/protocol.md. Each call encodes MessagePack into the lent buffer
// and hands it to the transport. It fails with WHITTLE_ERROR_BUFFER when no packet can hold the message, and with
// WHITTLE_ERROR_TRANSPORT when the transport does not take it. Times are milliseconds on the device's own clock.
#ifndef WHITTLE_MESSAGE_H
#define WHITTLE_MESSAGE_H

#include "whittle_stream.h"
#include "whittle_topic.h"

#ifdef __cplusplus
extern "C" {
#endif

// The most that MQTT adds to a topic and a payload: the type (1), the length (3), the topic's length (2), a packet
// identifier (2) and MQTT 5's empty properties (1).
#define WHITTLE_PACKET_OVERHEAD_BYTES 9

// The connection's will, for WHITTLE_ROUTE_PRESENCE. It is JSON because some clients take a will only as a C string.
#define WHITTLE_WILL "{\"online\":false}"

typedef struct {
  // Gives false when it cannot send, as when offline. Both pointers are into `buffer`, and last only for the call.
  bool (*publish)(void *context, const char *topic, const uint8_t *payload, size_t size);
  void *context;
  uint8_t *buffer;
  uint16_t packet_bytes_max; // The size of `buffer`, and of the largest whole MQTT packet either way. At least 128.
} whittle_transport_t;

typedef struct {
  const whittle_identity_t *identity;
  const whittle_transport_t *transport;
  uint32_t boot; // Differs from one start to the next: a counter, or a random number. 0 leaves it out.
  uint32_t seq;  // Of the next frame, vector or label.
} whittle_sender_t;

typedef enum { WHITTLE_FORMAT_FLOAT32, WHITTLE_FORMAT_INT16 } whittle_format_t;

typedef struct {
  const char *const *channels;
  uint8_t channel_count;
  whittle_format_t format;
  const void *samples; // `length` rows of `channel_count` floats or int16 counts. NaN: missing, or no new reading.
  size_t length;
  uint32_t time_ms; // Of the first sample.
  float rate_hz;
  const float *scales; // What one count is worth in each channel. NULL leaves that to the task.
  const char *label;   // NULL for none.
} whittle_frame_t;

// Sends a frame of any length, in as many packets as it takes. Each stands alone, so losing one loses only its samples.
whittle_status_t whittle_send_frame(whittle_sender_t *sender, const whittle_frame_t *frame);

// Without `names`, the values are in the task's order. NaN is a missing value, and `label` may be NULL.
whittle_status_t whittle_send_vector(whittle_sender_t *sender, const char *const *names, const float *values,
                                     size_t count, uint32_t time_ms, const char *label);

// A label that holds from now until the next. NULL ends it.
whittle_status_t whittle_send_label(whittle_sender_t *sender, const char *label);

// A label from `from_ms` up to, but not including, `to_ms`.
whittle_status_t whittle_send_label_span(whittle_sender_t *sender, const char *label, uint32_t from_ms, uint32_t to_ms);

typedef enum { WHITTLE_DELIVERY_CHUNKS, WHITTLE_DELIVERY_WHOLE } whittle_delivery_t;

// `running` is the number of the running release, or NULL. The sensor's names are left out if they do not fit.
whittle_status_t whittle_send_hello(const whittle_sender_t *sender, const whittle_sensor_t *sensor,
                                    const uint32_t *running, whittle_delivery_t delivery);

whittle_status_t whittle_send_presence(const whittle_sender_t *sender, bool online);

// Says which release runs and, unless `refusal` is WHITTLE_OK, why release `offered` does not. 0 is an unknown one.
whittle_status_t whittle_send_release(const whittle_sender_t *sender, const uint32_t *running, whittle_status_t refusal,
                                      uint32_t offered);

// `time_ms` is the start of the window.
whittle_status_t whittle_send_prediction(const whittle_sender_t *sender, const whittle_prediction_t *prediction,
                                         uint32_t time_ms);

#if WHITTLE_EVENTS
// An event that began and ended at these times. From `now_ms`, the gateway tells at what time of day that was.
whittle_status_t whittle_send_event(const whittle_sender_t *sender, whittle_bytes_t label, uint8_t confidence,
                                    uint32_t from_ms, uint32_t to_ms, uint32_t now_ms);
#endif

#if WHITTLE_STATES
// A change to a state that began at this time.
whittle_status_t whittle_send_change(const whittle_sender_t *sender, whittle_bytes_t label, uint32_t began_ms,
                                     uint32_t now_ms);
#endif

whittle_status_t whittle_send_chunk_request(const whittle_sender_t *sender, uint32_t release, uint32_t offset);

#ifdef __cplusplus
}
#endif
#endif
