// A device on Linux: it streams samples from standard input to a gateway, classifies them, and takes signed releases
// while it runs. libmosquitto is its transport, libsodium its crypto, and two files its flash.
#include <err.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "input.h"
#include "link.h"
#include "options.h"
#include "slot_files.h"

#define FRAME_SECONDS 0.5f
#define TICK_MS 250

static bool verify(const uint8_t *signature, const uint8_t *message, size_t size, const uint8_t *public_key) {
  return crypto_sign_verify_detached(signature, message, size, public_key) == 0;
}

// Firmware knows its sizes when it is built, and would lend static arrays.
static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) err(EXIT_FAILURE, "cannot allocate memory");
  return memory;
}

static void print_event(void *context, const whittle_event_t *event) {
  const whittle_device_t *device = context;
  printf("%" PRIu32 ",%.2f,%.*s,%" PRIu32 "\n", device->stream.model.envelope.number, event->confidence / 255.0,
         (int)event->label.size, event->label.data, event->count);
  fflush(stdout);
}

static whittle_config_t configure(const options_t *options, link_t *link, slot_files_t *files) {
  const uint16_t frame_length = (uint16_t)(options->rate_hz * FRAME_SECONDS + 1);
  const size_t memory_floats = WHITTLE_STREAM_FLOATS(options->channel_count, options->window_max);
  return (whittle_config_t){
      .identity = options->identity,
      .sensor = {options->channels, options->channel_count, options->window_max},
      .sampling = {.format = WHITTLE_FORMAT_FLOAT32,
                   .rate_hz = options->rate_hz,
                   .rows = allocate(frame_length, options->channel_count * sizeof(float)),
                   .length = frame_length,
                   .memory = allocate(memory_floats, sizeof(float)),
                   .memory_floats = memory_floats},
      .transport = {link_publish, link, allocate(options->packet_bytes_max, 1), options->packet_bytes_max},
      .storage = slot_files_open(files, options->slot_folder),
      .trust = {.verify = verify, .public_key = options->public_key},
  };
}

static void run(whittle_device_t *device, link_t *link) {
  input_t input = {.device = device};
  for (bool reading = true; reading;) {
    struct pollfd watched[] = {link_watch(link), {.fd = STDIN_FILENO, .events = POLLIN}};
    // libmosquitto queues without limit, so the input waits while the broker is behind.
    const bool congested = watched[0].events & POLLOUT;
    poll(watched, congested ? 1 : 2, TICK_MS);
    link_serve(link, watched[0].revents);
    if (watched[1].revents) reading = input_read(&input);
    if (!reading) whittle_device_pause(device);
    if (device->failure == WHITTLE_ERROR_BUFFER) errx(EXIT_FAILURE, "a message does not fit: raise --max-packet");
  }
}

int main(int count, char **arguments) {
  static options_t options;
  static slot_files_t files;
  static link_t link;
  static whittle_config_t config;
  static whittle_device_t device;

  if (sodium_init() < 0) errx(EXIT_FAILURE, "cannot start libsodium");
  options_read(&options, count, arguments);
  config = configure(&options, &link, &files);
  config.listener = (whittle_listener_t){.on_event = print_event, .context = &device};
  const whittle_status_t status = whittle_device_init(&device, &config, 1 + randombytes_uniform(UINT16_MAX));
  if (status != WHITTLE_OK) errx(EXIT_FAILURE, "cannot start: %s", whittle_status_name(status));
  const uint32_t *running = whittle_update_running(&device.update);
  if (running) warnx("running release %" PRIu32, *running);

  link_open(&link, &device, &options.broker);
  run(&device, &link);
  link_close(&link);
  return EXIT_SUCCESS;
}
