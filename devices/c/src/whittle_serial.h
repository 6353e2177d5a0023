// Joins a device to `whittle forward` over any stream of bytes, as specified in docs/serial.md.
//
//   static uint8_t packet[256], inbox[sizeof packet];
//   static whittle_serial_t serial;
//
//   config.transport = (whittle_transport_t){whittle_serial_publish, &serial, packet, sizeof packet};
//   whittle_serial_init(&serial, &device, write_byte, NULL, inbox, sizeof inbox);
//   on every byte:   whittle_serial_receive(&serial, byte, now_ms)
//   now and then:    whittle_serial_tick(&serial, now_ms)
//
// These stand in for the device's own greet, receive and tick. Between calls, firmware may print text on the same port.
#ifndef WHITTLE_SERIAL_H
#define WHITTLE_SERIAL_H

#include "whittle_device.h"

#ifdef __cplusplus
extern "C" {
#endif

// Firmware may read the first two.
typedef struct {
  bool is_welcome;  // A host has heard its greeting.
  uint32_t damaged; // Frames that came with a wrong checksum, or were too long for the inbox.
  whittle_device_t *device;
  void (*write)(void *context, uint8_t byte);
  void *context;
  uint8_t *inbox;
  size_t capacity;
  size_t size;
  bool is_in_frame;
  bool is_escaped;
  bool has_spoken;
  uint32_t spoke_ms;
} whittle_serial_t;

// Borrows for good the device, and an inbox as large as its packets. `write` sends one byte, and may wait until there
// is room for it.
void whittle_serial_init(whittle_serial_t *serial, whittle_device_t *device, void (*write)(void *context, uint8_t byte),
                         void *context, uint8_t *inbox, size_t inbox_bytes);

// A transport's `publish`, whose context is the whittle_serial_t.
bool whittle_serial_publish(void *serial, const char *topic, const uint8_t *payload, size_t size);

// Takes a byte from the port. One that completes a chunk gives what whittle_device_receive does.
whittle_outcome_t whittle_serial_receive(whittle_serial_t *serial, uint8_t byte, uint32_t now_ms);

// Greets the host until it answers, and repeats what may have been lost. Call it at least once a second.
void whittle_serial_tick(whittle_serial_t *serial, uint32_t now_ms);

#ifdef __cplusplus
}
#endif
#endif
