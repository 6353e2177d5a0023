// A device's MQTT connection, through libmosquitto, on the caller's thread.
#ifndef LINK_H
#define LINK_H

#include <poll.h>

#include "options.h"
#include "whittle.h"

#define TOPIC_BYTES_MAX 256

typedef struct {
  whittle_device_t *device;
  const broker_t *broker;
  struct mosquitto *client;
  uint32_t tried_ms;
  bool reported_offline, reported_error;
  char chunk_topic[TOPIC_BYTES_MAX];
  char mode_topic[TOPIC_BYTES_MAX];
  char error_topic[TOPIC_BYTES_MAX];
} link_t;

// The transport's callback. Its context is the link.
bool link_publish(void *context, const char *topic, const uint8_t *payload, size_t size);

// Tries to connect, and link_serve goes on trying for as long as it takes.
void link_open(link_t *link, whittle_device_t *device, const broker_t *broker);

// What to wait for. POLLOUT is among it while the broker has yet to take what was published.
struct pollfd link_watch(const link_t *link);

void link_serve(link_t *link, short events);

// Says goodbye, after everything that was published.
void link_close(link_t *link);

#endif
