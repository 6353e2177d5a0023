#include "link.h"

#include <err.h>
#include <inttypes.h>
#include <mosquitto.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KEEPALIVE_SECONDS 30
#define RECONNECT_MS 1000
#define GOODBYE_MS 5000

static uint32_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint32_t)now.tv_sec * 1000 + (uint32_t)(now.tv_nsec / 1000000);
}

bool link_publish(void *context, const char *topic, const uint8_t *payload, size_t size) {
  const link_t *link = context;
  return mosquitto_publish(link->client, NULL, topic, (int)size, payload, 0, false) == MOSQ_ERR_SUCCESS;
}

static void on_connect(struct mosquitto *client, void *context, int refusal) {
  link_t *link = context;
  if (refusal) {
    warnx("%s", mosquitto_connack_string(refusal));
    return;
  }
  warnx("connected");
  link->reported_offline = link->reported_error = false;
  mosquitto_subscribe(client, NULL, link->chunk_topic, 0);
  mosquitto_subscribe(client, NULL, link->mode_topic, 0);
  mosquitto_subscribe(client, NULL, link->error_topic, 0);
  whittle_device_greet(link->device, now_ms());
}

static void print_gateway_error(const struct mosquitto_message *message) {
  const whittle_bytes_t error = whittle_find_text(message->payload, (size_t)message->payloadlen, "error");
  if (error.size > 0) warnx("the gateway refused a message: %.*s", (int)error.size, error.data);
}

static void on_message(struct mosquitto *client, void *context, const struct mosquitto_message *message) {
  (void)client;
  link_t *link = context;
  if (strcmp(message->topic, link->error_topic) == 0) {
    print_gateway_error(message);
    return;
  }
  if (strcmp(message->topic, link->mode_topic) == 0) {
    whittle_device_receive_mode(link->device, message->payload, (size_t)message->payloadlen);
    return;
  }
  const whittle_update_t *update = &link->device->update;
  switch (whittle_device_receive(link->device, message->payload, (size_t)message->payloadlen, now_ms())) {
  case WHITTLE_UPDATE_SWAPPED: warnx("running release %" PRIu32, *whittle_update_running(update)); break;
  case WHITTLE_UPDATE_REFUSED:
    warnx("refused release %" PRIu32 ": %s", update->release, whittle_status_name(update->refusal));
    break;
  default: break;
  }
}

static void try_to_connect(link_t *link) {
  link->tried_ms = now_ms();
  const broker_t *broker = link->broker;
  const int failure = mosquitto_connect(link->client, broker->host, broker->port, KEEPALIVE_SECONDS);
  if (!failure || link->reported_offline) return;
  warnx("cannot reach %s:%d, and will keep trying: %s", broker->host, broker->port, mosquitto_strerror(failure));
  link->reported_offline = true;
}

static void find_topic(const link_t *link, whittle_route_t route, char *topic) {
  const size_t length = whittle_topic(link->device->sender.identity, route, topic, TOPIC_BYTES_MAX);
  if (length >= TOPIC_BYTES_MAX) errx(EXIT_FAILURE, "the prefix is too long");
}

// The library says why a TLS handshake failed only in its log.
static void on_log(struct mosquitto *client, void *context, int level, const char *text) {
  (void)client;
  link_t *link = context;
  if (level != MOSQ_LOG_ERR || link->reported_error) return;
  warnx("%s", text);
  link->reported_error = true;
}

static void set_login(link_t *link) {
  const broker_t *broker = link->broker;
  const char *name = link->device->sender.identity->device;
  if (broker->secret && mosquitto_username_pw_set(link->client, name, broker->secret)) {
    errx(EXIT_FAILURE, "cannot use WHITTLE_BROKER_PASSWORD");
  }
  if (!broker->ca_file) return;
  if (mosquitto_tls_set(link->client, broker->ca_file, NULL, broker->cert_file, broker->key_file, NULL)) {
    errx(EXIT_FAILURE, "cannot read the files given as --ca, --cert or --key");
  }
  mosquitto_log_callback_set(link->client, on_log);
}

void link_open(link_t *link, whittle_device_t *device, const broker_t *broker) {
  *link = (link_t){.device = device, .broker = broker};
  char will_topic[TOPIC_BYTES_MAX];
  find_topic(link, WHITTLE_ROUTE_PRESENCE, will_topic);
  find_topic(link, WHITTLE_ROUTE_CHUNKS, link->chunk_topic);
  find_topic(link, WHITTLE_ROUTE_MODE, link->mode_topic);
  find_topic(link, WHITTLE_ROUTE_ERRORS, link->error_topic);

  mosquitto_lib_init();
  // Under a steady id a restarted device displaces its dead connection, whose will would otherwise come later.
  link->client = mosquitto_new(link->chunk_topic, true, link);
  if (!link->client) err(EXIT_FAILURE, "cannot make an MQTT client");
  const int failure = mosquitto_will_set(link->client, will_topic, sizeof WHITTLE_WILL - 1, WHITTLE_WILL, 1, false);
  if (failure) errx(EXIT_FAILURE, "cannot use the topic %s: %s", will_topic, mosquitto_strerror(failure));
  // With Nagle's algorithm each chunk would take some 40 ms.
  mosquitto_int_option(link->client, MOSQ_OPT_TCP_NODELAY, 1);
  set_login(link);
  mosquitto_connect_callback_set(link->client, on_connect);
  mosquitto_message_callback_set(link->client, on_message);
  try_to_connect(link);
}

static bool is_open(const link_t *link) {
  return mosquitto_socket(link->client) >= 0;
}

struct pollfd link_watch(const link_t *link) {
  const bool congested = is_open(link) && mosquitto_want_write(link->client);
  return (struct pollfd){.fd = mosquitto_socket(link->client), .events = congested ? POLLIN | POLLOUT : POLLIN};
}

void link_serve(link_t *link, short events) {
  if (events & (POLLIN | POLLHUP | POLLERR)) mosquitto_loop_read(link->client, 1);
  if (events & POLLOUT) mosquitto_loop_write(link->client, 1);
  mosquitto_loop_misc(link->client);
  if (!is_open(link) && now_ms() - link->tried_ms >= RECONNECT_MS) try_to_connect(link);
  whittle_device_tick(link->device, now_ms());
}

static void on_settled(struct mosquitto *client, void *context, int message_id) {
  (void)message_id;
  whittle_send_presence(&((link_t *)context)->device->sender, false);
  mosquitto_disconnect(client);
}

// A socket that is closed with anything unread is reset, and the broker may then drop what it has not read itself. So
// the device first unsubscribes: the answer comes after the broker has read everything, and nothing comes after it.
void link_close(link_t *link) {
  char *const topics[] = {link->chunk_topic, link->mode_topic, link->error_topic};
  mosquitto_unsubscribe_callback_set(link->client, on_settled);
  mosquitto_unsubscribe_multiple(link->client, NULL, sizeof topics / sizeof *topics, topics, NULL);
  const uint32_t started_ms = now_ms();
  while (is_open(link) && now_ms() - started_ms < GOODBYE_MS) mosquitto_loop(link->client, RECONNECT_MS, 1);
  mosquitto_destroy(link->client);
  mosquitto_lib_cleanup();
}
