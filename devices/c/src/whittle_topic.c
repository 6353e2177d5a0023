#include "whittle_topic.h"

#include "whittle_writer.h"

// What follows the task. "+" stands for the name of the device, or of the profile.
static const char *const PATTERNS[] = {
    [WHITTLE_ROUTE_SAMPLES] = "/samples/+",        [WHITTLE_ROUTE_LABELS] = "/labels/+",
    [WHITTLE_ROUTE_HELLO] = "/up/+/hello",         [WHITTLE_ROUTE_PRESENCE] = "/up/+/presence",
    [WHITTLE_ROUTE_RELEASE] = "/up/+/release",     [WHITTLE_ROUTE_PREDICTION] = "/up/+/prediction",
    [WHITTLE_ROUTE_CHUNK_REQUEST] = "/up/+/chunk", [WHITTLE_ROUTE_CHUNKS] = "/down/+/chunk",
    [WHITTLE_ROUTE_MODELS] = "/models/+",          [WHITTLE_ROUTE_ERRORS] = "/errors/+",
#if WHITTLE_DETECTS
    [WHITTLE_ROUTE_MODE] = "/down/+/mode",         [WHITTLE_ROUTE_EVENT] = "/up/+/event",
#endif
#if WHITTLE_STATES
    [WHITTLE_ROUTE_CHANGE] = "/up/+/change",
#endif
};

size_t whittle_topic(const whittle_identity_t *identity, whittle_route_t route, char *topic, size_t capacity) {
  whittle_writer_t writer = {(uint8_t *)topic, capacity, 0};
  whittle_write_characters(&writer, identity->prefix);
  whittle_write_byte(&writer, '/');
  whittle_write_characters(&writer, identity->task);
  for (const char *at = PATTERNS[route]; *at; at++) {
    if (*at != '+') whittle_write_byte(&writer, (uint8_t)*at);
    else whittle_write_characters(&writer, route == WHITTLE_ROUTE_MODELS ? identity->profile : identity->device);
  }
  if (capacity > 0) topic[writer.size < capacity ? writer.size : capacity - 1] = '\0';
  return writer.size;
}
