// Who a device is, and the topics that follow from that.
#ifndef WHITTLE_TOPIC_H
#define WHITTLE_TOPIC_H

#include <stddef.h>

#include "whittle_limits.h"

#ifdef __cplusplus
extern "C" {
#endif

// The names are 1 to 64 letters, digits, "_", "-", "." or ":".
typedef struct {
  const char *prefix; // "whittle", unless the gateway is configured otherwise.
  const char *task;
  const char *profile;
  const char *device;
} whittle_identity_t;

typedef enum {
  WHITTLE_ROUTE_SAMPLES,
  WHITTLE_ROUTE_LABELS,
  WHITTLE_ROUTE_HELLO,
  WHITTLE_ROUTE_PRESENCE,
  WHITTLE_ROUTE_RELEASE,
  WHITTLE_ROUTE_PREDICTION,
  WHITTLE_ROUTE_CHUNK_REQUEST,
  // For subscribing.
  WHITTLE_ROUTE_CHUNKS,
  WHITTLE_ROUTE_MODELS,
  WHITTLE_ROUTE_ERRORS,
#if WHITTLE_DETECTS
  WHITTLE_ROUTE_MODE,
  // For publishing.
  WHITTLE_ROUTE_EVENT,
#endif
#if WHITTLE_STATES
  WHITTLE_ROUTE_CHANGE, // For publishing.
#endif
} whittle_route_t;

// Writes a topic with its terminating zero, and gives its length without. As with snprintf, a length of `capacity`
// or more means that it was cut short.
size_t whittle_topic(const whittle_identity_t *identity, whittle_route_t route, char *topic, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
