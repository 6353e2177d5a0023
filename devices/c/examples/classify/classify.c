// classify MODEL: reads comma-separated numbers from standard input, one raw sample or whole vector a line in the
// task's order, and prints a label for each window or vector, or for each event if the model detects events. An empty
// field or "nan" is a missing value.
#define _POSIX_C_SOURCE 200809L

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "whittle.h"

#define BLANKS " \t\r\n"

// One byte more than any model has, so that a longer file is refused and not cut to size.
static uint8_t model_bytes[(4 << 20) + 1];
static float memory[WHITTLE_STREAM_FLOATS(WHITTLE_CHANNELS_MAX, WHITTLE_WINDOW_MAX)];
static float values[UINT16_MAX];
static whittle_stream_t stream;

static void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("classify: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(EXIT_FAILURE);
}

static void start(const char *path) {
  FILE *file = fopen(path, "rb");
  if (!file) fail("cannot open %s: %s", path, strerror(errno));
  const size_t size = fread(model_bytes, 1, sizeof model_bytes, file);
  if (ferror(file)) fail("cannot read %s: %s", path, strerror(errno));
  fclose(file);

  whittle_model_t model;
  whittle_status_t status = whittle_model_open(&model, model_bytes, size);
  if (status == WHITTLE_OK) {
    const whittle_sensor_t sensor = {.count = model.width, .window_max = model.signal.window};
    status = whittle_stream_init(&stream, &sensor, memory, sizeof memory / sizeof *memory);
  }
  if (status == WHITTLE_OK) status = whittle_stream_swap(&stream, &model);
  if (status != WHITTLE_OK) {
    fail("%s is refused (%s). Give a model written by `whittle train` or a gateway", path, whittle_status_name(status));
  }
}

static void parse(const char *line, unsigned long line_number, size_t width) {
  size_t count = 0;
  for (const char *field = line;; field++) {
    char *end;
    // Through double, which is how the gateway reads the same text.
    const float value = (float)strtod(field, &end);
    if (count < width) values[count] = end == field ? NAN : value;
    count++;
    field = end + strspn(end, BLANKS);
    if (*field == '\0') break;
    if (*field != ',')
      fail("line %lu, value %zu is not a number. Give only numbers, with no header", line_number, count);
  }
  if (count != width) fail("line %lu has %zu values, but the model's task has %zu", line_number, count, width);
}

static void print_label(whittle_bytes_t label) {
  printf("%.*s\n", (int)label.size, (const char *)label.data);
  // A live sensor may be on the other end of the pipe.
  if (fflush(stdout) != 0) fail("cannot write: %s", strerror(errno));
}

// Prints the event that has just ended, if one has. Gives false for a model that does not detect events.
static bool print_event(void) {
#if WHITTLE_EVENTS
  whittle_event_t event;
  if (whittle_stream_take_event(&stream, &event)) print_label(event.label);
  return whittle_model_detects_events(&stream.model);
#else
  return false;
#endif
}

// Prints the state when it changes. Gives false for a model without states. Vectors count as a second apart.
static bool print_change(const whittle_prediction_t *prediction, unsigned long sample) {
#if WHITTLE_STATES
  static whittle_states_t states;
  const double period_ms = stream.model.signal.window > 0 ? 1000 / (double)stream.model.signal.rate_hz : 1000;
  const uint32_t time_ms = (uint32_t)(uint64_t)((double)sample * period_ms + 0.5);
  whittle_change_t change;
  if (whittle_states_take(&states, &stream.model, prediction, time_ms, &change)) print_label(change.label);
  return stream.model.waits != NULL;
#else
  (void)prediction, (void)sample;
  return false;
#endif
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: classify MODEL < samples.csv\n", stderr);
    return 2;
  }
  start(argv[1]);

  char *line = NULL;
  size_t capacity = 0;
  for (unsigned long line_number = 1; getline(&line, &capacity, stdin) >= 0; line_number++) {
    if (line[strspn(line, BLANKS)] == '\0') continue;
    parse(line, line_number, stream.model.width);
    whittle_prediction_t prediction;
    if (!whittle_stream_push(&stream, values, &prediction)) continue;
    if (!print_event() && !print_change(&prediction, line_number)) print_label(prediction.label);
  }
  whittle_stream_reset(&stream);
  print_event();
  free(line);
  if (ferror(stdin)) fail("cannot read standard input: %s", strerror(errno));
  return EXIT_SUCCESS;
}
