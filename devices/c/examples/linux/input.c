#include "input.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Too long for the gateway to bridge, whatever the window.
#define GAP_SAMPLES WHITTLE_WINDOW_MAX

static void set_label(input_t *input, const char *label) {
  if (strcmp(label, input->label) == 0) return;
  if (strlen(label) > LABEL_BYTES_MAX) errx(EXIT_FAILURE, "line %lu: the label is too long", input->line_number);
  // The samples that wait must leave under the old text before it is overwritten.
  whittle_device_label(input->device, NULL);
  strcpy(input->label, label);
  if (*label) whittle_device_label(input->device, input->label);
}

// An empty cell is a missing value. Gives what follows the numbers.
static const char *parse_sample(const input_t *input, char *line, float *sample) {
  const unsigned count = input->device->stream.sensor.count;
  for (unsigned channel = 0; channel < count; channel++) {
    char *end;
    sample[channel] = strtof(line, &end);
    if (end == line) sample[channel] = NAN;
    if (*end != ',' && (*end || channel + 1 < count)) {
      errx(EXIT_FAILURE, "line %lu: expected %u numbers with commas between", input->line_number, count);
    }
    line = *end ? end + 1 : end;
  }
  return line;
}

static void take_line(input_t *input, char *line) {
  whittle_device_t *device = input->device;
  const double period_ms = 1000.0 / whittle_device_rate_hz(device);
  input->line_number++;
  line[strcspn(line, "\r")] = '\0';
  if (!*line) {
    whittle_device_pause(device);
    input->clock_ms += GAP_SAMPLES * period_ms;
    return;
  }

  float sample[WHITTLE_CHANNELS_MAX];
  whittle_prediction_t prediction;
  set_label(input, parse_sample(input, line, sample));
  // A model of events speaks through the listener, and nobody wants its class for every window.
  device->sends_predictions = !whittle_model_detects_events(&device->stream.model);
  if (whittle_device_push(device, sample, (uint32_t)llround(input->clock_ms), &prediction) &&
      device->sends_predictions) {
    printf("%" PRIu32 ",%.2f,%.*s\n", device->stream.model.envelope.number, prediction.confidence / 255.0,
           (int)prediction.label.size, prediction.label.data);
  }
  input->clock_ms += period_ms;
}

bool input_read(input_t *input) {
  if (input->text_size == INPUT_BYTES_MAX) errx(EXIT_FAILURE, "line %lu is too long", input->line_number + 1);
  const ssize_t size = read(STDIN_FILENO, input->text + input->text_size, INPUT_BYTES_MAX - input->text_size);
  if (size < 0) err(EXIT_FAILURE, "cannot read standard input");
  char *line = input->text;
  char *end = line + input->text_size + size;
  if (size == 0 && end > line) *end++ = '\n';

  for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
    *newline = '\0';
    take_line(input, line);
  }
  input->text_size = (size_t)(end - line);
  memmove(input->text, line, input->text_size);
  fflush(stdout);
  return size > 0;
}
