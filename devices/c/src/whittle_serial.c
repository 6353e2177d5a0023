#include "whittle_serial.h"

#include <string.h>

// No UTF-8 text holds either of the first two.
#define START 0xc0
#define ESCAPE 0xc1
#define END '\n'
#define ESCAPED_BIT 0x20
#define XON 0x11
#define XOFF 0x13
#define CHECKSUM_BYTES 4
#define SPEAKING_MS 1000u

enum { MESSAGE = 'M', ALIVE = 'A', GREET = 'G', WELCOME = 'W', CHUNK = 'C' };

void whittle_serial_init(whittle_serial_t *serial, whittle_device_t *device, void (*write)(void *context, uint8_t byte),
                         void *context, uint8_t *inbox, size_t inbox_bytes) {
  *serial =
      (whittle_serial_t){.device = device, .write = write, .context = context, .inbox = inbox, .capacity = inbox_bytes};
}

// Gives the frame's checksum so far.
static uint32_t write_escaped(const whittle_serial_t *serial, uint32_t checksum, const uint8_t *data, size_t size) {
  for (size_t at = 0; at < size; at++) {
    const uint8_t byte = data[at];
    const bool is_special =
        byte == START || byte == ESCAPE || byte == END || byte == '\r' || byte == XON || byte == XOFF;
    if (is_special) serial->write(serial->context, ESCAPE);
    serial->write(serial->context, is_special ? byte ^ ESCAPED_BIT : byte);
  }
  return whittle_crc32_continue(checksum, data, size);
}

static uint32_t start_frame(const whittle_serial_t *serial, uint8_t kind) {
  serial->write(serial->context, START);
  return write_escaped(serial, 0, &kind, 1);
}

static void end_frame(const whittle_serial_t *serial, uint32_t checksum) {
  const uint8_t bytes[] = {(uint8_t)checksum, (uint8_t)(checksum >> 8), (uint8_t)(checksum >> 16),
                           (uint8_t)(checksum >> 24)};
  write_escaped(serial, 0, bytes, sizeof bytes);
  serial->write(serial->context, END);
}

bool whittle_serial_publish(void *serial, const char *topic, const uint8_t *payload, size_t size) {
  const uint32_t checksum =
      write_escaped(serial, start_frame(serial, MESSAGE), (const uint8_t *)topic, strlen(topic) + 1);
  end_frame(serial, write_escaped(serial, checksum, payload, size));
  return true;
}

static whittle_outcome_t take_frame(whittle_serial_t *serial, uint32_t now_ms) {
  const uint8_t *frame = serial->inbox;
  const size_t size = serial->size - CHECKSUM_BYTES;
  if (serial->size <= CHECKSUM_BYTES || whittle_crc32(frame, size) != whittle_uint32_at(frame + size, 0)) {
    serial->damaged++;
    return WHITTLE_UPDATE_IGNORED;
  }
  if (*frame == CHUNK) return whittle_device_receive(serial->device, frame + 1, size - 1, now_ms);
  if (*frame == GREET) serial->is_welcome = serial->has_spoken = false;
  if (*frame == WELCOME) serial->is_welcome = true;
  return WHITTLE_UPDATE_IGNORED;
}

whittle_outcome_t whittle_serial_receive(whittle_serial_t *serial, uint8_t byte, uint32_t now_ms) {
  if (byte == START) {
    serial->damaged += serial->is_in_frame;
    serial->is_in_frame = true;
    serial->is_escaped = false;
    serial->size = 0;
  } else if (!serial->is_in_frame) {
    return WHITTLE_UPDATE_IGNORED;
  } else if (byte == END || byte == '\r') {
    serial->is_in_frame = false;
    return take_frame(serial, now_ms);
  } else if (byte == ESCAPE) {
    serial->is_escaped = true;
  } else if (serial->size == serial->capacity) {
    serial->is_in_frame = false;
    serial->damaged++;
  } else {
    serial->inbox[serial->size++] = serial->is_escaped ? byte ^ ESCAPED_BIT : byte;
    serial->is_escaped = false;
  }
  return WHITTLE_UPDATE_IGNORED;
}

// A host writes nothing until it has seen a frame, since it may have found a sketch that only prints. So a device
// speaks every second, even when it has nothing to say.
void whittle_serial_tick(whittle_serial_t *serial, uint32_t now_ms) {
  whittle_device_tick(serial->device, now_ms);
  if (serial->has_spoken && now_ms - serial->spoke_ms < SPEAKING_MS) return;
  serial->has_spoken = true;
  serial->spoke_ms = now_ms;
  if (serial->is_welcome) end_frame(serial, start_frame(serial, ALIVE));
  else whittle_device_greet(serial->device, now_ms);
}
