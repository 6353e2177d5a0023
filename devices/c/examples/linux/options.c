#include "options.h"

#include <err.h>
#include <getopt.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2
#define NAME_BYTES_MAX 64

static const char USAGE[] =
    "usage: whittle-device --task NAME --device NAME --channels A,B,C --rate HZ --public-key HEX --slots DIR\n"
    "                      [--host 127.0.0.1] [--port 1883] [--prefix whittle] [--profile default]\n"
    "                      [--max-window 4096] [--max-packet 1024] [--ca FILE [--cert FILE --key FILE]]\n"
    "The device's secret, if it has one, goes in WHITTLE_BROKER_PASSWORD. --ca turns on TLS, by default on port 8883.\n"
    "Reads one sample a line: a number for each channel and then perhaps a label, with commas between.\n"
    "An empty line is a gap. Writes release,confidence,label for each window.\n"
    "Under a model of events, it writes release,confidence,label,count for each event.\n";

static const struct option OPTIONS[] = {
    {"host", required_argument, NULL, 'h'},
    {"port", required_argument, NULL, 'p'},
    {"ca", required_argument, NULL, 'A'},
    {"cert", required_argument, NULL, 'C'},
    {"key", required_argument, NULL, 'K'},
    {"prefix", required_argument, NULL, 'x'},
    {"task", required_argument, NULL, 't'},
    {"profile", required_argument, NULL, 'f'},
    {"device", required_argument, NULL, 'd'},
    {"channels", required_argument, NULL, 'c'},
    {"rate", required_argument, NULL, 'r'},
    {"max-window", required_argument, NULL, 'w'},
    {"max-packet", required_argument, NULL, 'm'},
    {"public-key", required_argument, NULL, 'k'},
    {"slots", required_argument, NULL, 's'},
    {NULL, 0, NULL, 0},
};

static void exit_with_usage(void) {
  fputs(USAGE, stderr);
  exit(EXIT_USAGE);
}

static double read_number(const char *flag, const char *text, double min, double max) {
  char *end;
  const double value = strtod(text, &end);
  if (*end || !(value >= min && value <= max))
    errx(EXIT_USAGE, "--%s: expected a number from %g to %g", flag, min, max);
  return value;
}

static const char *read_name(const char *flag, const char *text) {
  const size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.:");
  if (text[length] || length == 0 || length > NAME_BYTES_MAX) {
    errx(EXIT_USAGE, "--%s: expected 1 to %d letters, digits, \"_\", \"-\", \".\" or \":\"", flag, NAME_BYTES_MAX);
  }
  return text;
}

static void read_channels(options_t *options, char *list) {
  options->channel_count = 0;
  for (char *name = strtok(list, ","); name; name = strtok(NULL, ",")) {
    if (options->channel_count == WHITTLE_CHANNELS_MAX)
      errx(EXIT_USAGE, "--channels: at most %d", WHITTLE_CHANNELS_MAX);
    options->channels[options->channel_count++] = name;
  }
}

static void read_key(uint8_t *key, const char *hex) {
  size_t size;
  const int failed = sodium_hex2bin(key, WHITTLE_PUBLIC_KEY_BYTES, hex, strlen(hex), NULL, &size, NULL);
  if (failed || size != WHITTLE_PUBLIC_KEY_BYTES) {
    errx(EXIT_USAGE, "--public-key: expected the 64 hex digits that \"whittle key\" prints");
  }
}

static void settle_broker(broker_t *broker) {
  if (!broker->cert_file != !broker->key_file || (broker->cert_file && !broker->ca_file)) {
    errx(EXIT_USAGE, "--cert needs --key and --ca");
  }
  if (!broker->port) broker->port = broker->ca_file ? 8883 : 1883;
}

void options_read(options_t *options, int count, char **arguments) {
  *options = (options_t){
      .broker = {.host = "127.0.0.1", .secret = getenv("WHITTLE_BROKER_PASSWORD")},
      .identity = {.prefix = "whittle", .profile = "default"},
      .window_max = 4096,
      .packet_bytes_max = 1024,
  };
  const char *key = NULL;
  for (int code, at = 0; (code = getopt_long(count, arguments, "", OPTIONS, &at)) != -1;) {
    const char *flag = OPTIONS[at].name;
    switch (code) {
    case 'h': options->broker.host = optarg; break;
    case 'p': options->broker.port = (int)read_number(flag, optarg, 1, UINT16_MAX); break;
    case 'A': options->broker.ca_file = optarg; break;
    case 'C': options->broker.cert_file = optarg; break;
    case 'K': options->broker.key_file = optarg; break;
    case 'x': options->identity.prefix = optarg; break;
    case 't': options->identity.task = read_name(flag, optarg); break;
    case 'f': options->identity.profile = read_name(flag, optarg); break;
    case 'd': options->identity.device = read_name(flag, optarg); break;
    case 'c': read_channels(options, optarg); break;
    case 'r': options->rate_hz = (float)read_number(flag, optarg, 0.001, 100000); break;
    case 'w': options->window_max = (uint16_t)read_number(flag, optarg, WHITTLE_WINDOW_MIN, WHITTLE_WINDOW_MAX); break;
    case 'm': options->packet_bytes_max = (uint16_t)read_number(flag, optarg, 128, UINT16_MAX); break;
    case 'k': key = optarg; break;
    case 's': options->slot_folder = optarg; break;
    default: exit_with_usage();
    }
  }
  const bool has_sensor = options->channel_count > 0 && options->rate_hz > 0;
  const bool has_names = options->identity.task && options->identity.device;
  if (optind < count || !has_sensor || !has_names || !key || !options->slot_folder) exit_with_usage();
  read_key(options->public_key, key);
  settle_broker(&options->broker);
}
