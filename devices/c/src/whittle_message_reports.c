// What a device says about itself.
#include "whittle_packet.h"

// The gateway refuses a hello that names more.
#define HELLO_CHANNELS_MAX 256

static void write_names(whittle_writer_t *writer, const whittle_sensor_t *sensor) {
  whittle_write_array(writer, sensor->count);
  for (size_t at = 0; at < sensor->count; at++) whittle_write_text(writer, sensor->names[at]);
}

static bool has_room_for_names(const whittle_packet_t *packet, const whittle_sensor_t *sensor) {
  whittle_writer_t measure = {NULL, 0, packet->payload.size + sizeof "channels"};
  write_names(&measure, sensor);
  return measure.size <= packet->payload.capacity && sensor->count <= HELLO_CHANNELS_MAX;
}

// Without room for this, the gateway takes the device to read format 1, which it does.
static void write_formats(whittle_packet_t *packet) {
  if (packet->payload.size + sizeof "formats" + 1 + WHITTLE_FORMAT_MAX > packet->payload.capacity) return;
  whittle_writer_t *writer = whittle_packet_key(packet, "formats");
  whittle_write_array(writer, WHITTLE_FORMAT_MAX);
  for (uint32_t format = 1; format <= WHITTLE_FORMAT_MAX; format++) whittle_write_integer(writer, format);
}

whittle_status_t whittle_send_hello(const whittle_sender_t *sender, const whittle_sensor_t *sensor,
                                    const uint32_t *running, whittle_delivery_t delivery) {
  whittle_packet_t packet;
  whittle_packet_open(&packet, sender, WHITTLE_ROUTE_HELLO);
  whittle_packet_text(&packet, "profile", sender->identity->profile);
  if (delivery == WHITTLE_DELIVERY_CHUNKS) {
    whittle_packet_integer(&packet, "maxPacket", sender->transport->packet_bytes_max);
  }
  if (running) whittle_packet_integer(&packet, "running", *running);
  if (WHITTLE_FORMAT_MAX > 1) write_formats(&packet);
  if (sensor->names && has_room_for_names(&packet, sensor))
    write_names(whittle_packet_key(&packet, "channels"), sensor);
  return whittle_packet_publish(&packet);
}

whittle_status_t whittle_send_presence(const whittle_sender_t *sender, bool online) {
  whittle_packet_t packet;
  whittle_packet_open(&packet, sender, WHITTLE_ROUTE_PRESENCE);
  whittle_write_bool(whittle_packet_key(&packet, "online"), online);
  return whittle_packet_publish(&packet);
}

whittle_status_t whittle_send_release(const whittle_sender_t *sender, const uint32_t *running, whittle_status_t refusal,
                                      uint32_t offered) {
  whittle_packet_t packet;
  whittle_packet_open(&packet, sender, WHITTLE_ROUTE_RELEASE);
  if (running) whittle_packet_integer(&packet, "running", *running);
  else whittle_write_nil(whittle_packet_key(&packet, "running"));
  if (refusal != WHITTLE_OK) {
    whittle_packet_text(&packet, "refused", whittle_status_name(refusal));
    if (offered > 0) whittle_packet_integer(&packet, "offered", offered);
  }
  return whittle_packet_publish(&packet);
}

whittle_status_t whittle_send_prediction(const whittle_sender_t *sender, const whittle_prediction_t *prediction,
                                         uint32_t time_ms) {
  whittle_packet_t packet;
  whittle_packet_open(&packet, sender, WHITTLE_ROUTE_PREDICTION);
  whittle_packet_integer(&packet, "t", time_ms);
  whittle_write_utf8(whittle_packet_key(&packet, "label"), prediction->label);
  whittle_write_number(whittle_packet_key(&packet, "confidence"), (float)prediction->confidence / UINT8_MAX);
  return whittle_packet_publish(&packet);
}

#if WHITTLE_EVENTS || WHITTLE_STATES
static void open_occurrence(whittle_packet_t *packet, const whittle_sender_t *sender, whittle_route_t route,
                            whittle_bytes_t label, uint32_t time_ms, uint32_t now_ms) {
  whittle_packet_open(packet, sender, route);
  whittle_packet_integer(packet, "t", time_ms);
  whittle_write_utf8(whittle_packet_key(packet, "label"), label);
  whittle_packet_integer(packet, "now", now_ms);
  if (sender->boot > 0) whittle_packet_integer(packet, "boot", sender->boot);
}
#endif

#if WHITTLE_EVENTS
whittle_status_t whittle_send_event(const whittle_sender_t *sender, whittle_bytes_t label, uint8_t confidence,
                                    uint32_t from_ms, uint32_t to_ms, uint32_t now_ms) {
  whittle_packet_t packet;
  open_occurrence(&packet, sender, WHITTLE_ROUTE_EVENT, label, from_ms, now_ms);
  whittle_packet_integer(&packet, "end", to_ms);
  whittle_write_number(whittle_packet_key(&packet, "confidence"), (float)confidence / UINT8_MAX);
  return whittle_packet_publish(&packet);
}
#endif

#if WHITTLE_STATES
whittle_status_t whittle_send_change(const whittle_sender_t *sender, whittle_bytes_t label, uint32_t began_ms,
                                     uint32_t now_ms) {
  whittle_packet_t packet;
  open_occurrence(&packet, sender, WHITTLE_ROUTE_CHANGE, label, began_ms, now_ms);
  return whittle_packet_publish(&packet);
}
#endif

whittle_status_t whittle_send_chunk_request(const whittle_sender_t *sender, uint32_t release, uint32_t offset) {
  whittle_packet_t packet;
  whittle_packet_open(&packet, sender, WHITTLE_ROUTE_CHUNK_REQUEST);
  whittle_packet_integer(&packet, "release", release);
  whittle_packet_integer(&packet, "offset", offset);
  return whittle_packet_publish(&packet);
}
