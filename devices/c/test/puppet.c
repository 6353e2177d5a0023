// A whole device on simulated flash, which does as a script says. After each command it prints the packets that it
// sent, and then its state. See test/c/puppet.ts.
#include <sodium.h>

#include "flash.h"

#define FRAME_LENGTH 10

static flash_t flash;
static uint8_t *saved_slots[2];
static whittle_config_t config;
static whittle_device_t device;
static bool online = true;

static bool verify(const uint8_t *signature, const uint8_t *message, size_t size, const uint8_t *public_key) {
  return crypto_sign_verify_detached(signature, message, size, public_key) == 0;
}

static void fit_storage(void) {
  const size_t slot_bytes = next_integer();
  const bool in_ram = next_integer();
  flash = (flash_t){.slot_bytes = slot_bytes, .erases_downwards = next_integer(), .power_bytes = -1};
  config.storage = (whittle_storage_t){.slot_bytes = slot_bytes, .context = &flash};
  config.storage.erase = in_ram ? NULL : flash_erase;
  config.storage.write = in_ram ? NULL : flash_write;
  for (unsigned slot = 0; slot < 2; slot++) {
    config.storage.slots[slot] = flash.slots[slot] = memset(malloc(slot_bytes), ERASED, slot_bytes);
    saved_slots[slot] = malloc(slot_bytes);
  }
}

static void load_firmware(void) {
  static uint8_t packet[256];
  size_t count, key_size;
  config.identity = (whittle_identity_t){"whittle", "test", "default", "d"};
  config.transport = (whittle_transport_t){print_packet, &online, packet, sizeof packet};
  config.sensor.names = next_names(&count);
  config.sensor.count = (uint16_t)count;
  config.sensor.window_max = (uint16_t)next_integer();
  config.sampling = (whittle_sampling_t){.format = (whittle_format_t)next_integer()};
  if (config.sensor.window_max > 0) {
    config.sampling.rate_hz = 50;
    config.sampling.length = FRAME_LENGTH;
    config.sampling.rows = calloc(FRAME_LENGTH * count, sizeof(float));
    config.sampling.memory_floats = WHITTLE_STREAM_FLOATS(count, config.sensor.window_max);
    config.sampling.memory = calloc(config.sampling.memory_floats, sizeof(float));
  }
  config.trust.verify = verify;
  config.trust.public_key = next_bytes(&key_size);
  config.trust.first_model.data = next_bytes(&config.trust.first_model.size);
}

static const char *boot(void) {
  flash.dead = false;
  flash.power_bytes = -1;
  return whittle_status_name(whittle_device_init(&device, &config, 7));
}

static const char *receive(bool whole) {
  static const char *const OUTCOMES[] = {"ignored", "incomplete", "current", "swapped", "refused"};
  size_t size;
  uint8_t *payload = next_bytes(&size);
  const whittle_outcome_t outcome = whole ? whittle_update_whole(&device.update, payload, size)
                                          : whittle_device_receive(&device, payload, size, next_integer());
  free(payload);
  return outcome == WHITTLE_UPDATE_REFUSED ? whittle_status_name(device.update.refusal) : OUTCOMES[outcome];
}

static void push(void) {
  whittle_prediction_t prediction;
  const uint32_t time_ms = next_integer();
  void *values = next_values(config.sampling.format, config.sensor.count);
  device.sends_predictions = !WHITTLE_DETECTS;
  whittle_device_push(&device, values, time_ms, &prediction);
  free(values);
}

#if WHITTLE_DETECTS
static void receive_mode(void) {
  size_t size;
  uint8_t *payload = next_bytes(&size);
  whittle_device_receive_mode(&device, payload, size);
  free(payload);
}
#endif

static void copy_slots(uint8_t **to, uint8_t **from) {
  for (unsigned slot = 0; slot < 2; slot++) memcpy(to[slot], from[slot], flash.slot_bytes);
}

static const char *obey(const char *command) {
  if (!strcmp(command, "boot")) return boot();
  if (!strcmp(command, "chunk")) return receive(false);
  if (!strcmp(command, "whole")) return receive(true);
  if (!strcmp(command, "storage")) fit_storage();
  else if (!strcmp(command, "firmware")) load_firmware();
  else if (!strcmp(command, "greet")) whittle_device_greet(&device, next_integer());
  else if (!strcmp(command, "tick")) whittle_device_tick(&device, next_integer());
  else if (!strcmp(command, "push")) push();
  else if (!strcmp(command, "label")) whittle_device_label(&device, next_text());
  else if (!strcmp(command, "flush")) whittle_device_flush(&device);
  else if (!strcmp(command, "streams")) device.sends_samples = next_integer();
  else if (!strcmp(command, "online")) online = next_integer();
  else if (!strcmp(command, "cut")) flash.power_bytes = (long)next_integer();
  else if (!strcmp(command, "save")) copy_slots(saved_slots, flash.slots);
  else if (!strcmp(command, "restore")) copy_slots(flash.slots, saved_slots);
  else if (!strcmp(command, "pause")) whittle_device_pause(&device);
#if WHITTLE_DETECTS
  else if (!strcmp(command, "mode")) receive_mode();
#endif
  else abort();
  return "ok";
}

// The checksum is of the bytes that the stream is using at this moment, so it shows any damage to them.
static void print_state(const char *status) {
  const whittle_model_t *model = &device.stream.model;
  printf("done {\"status\":\"%s\",\"failure\":\"%s\",", status, whittle_status_name(device.failure));
  printf("\"erases\":%lu,\"changedBytes\":%lu,", flash.erases, flash.changed_bytes);
  if (model->bytes.data) {
    printf("\"running\":%lu,\"checksum\":%lu}\n", (unsigned long)model->envelope.number,
           (unsigned long)whittle_crc32(model->bytes.data, model->bytes.size));
  } else puts("\"running\":null}");
  fflush(stdout);
}

int main(void) {
  if (sodium_init() < 0) return EXIT_FAILURE;
  for (;;) print_state(obey(next_word()));
}
