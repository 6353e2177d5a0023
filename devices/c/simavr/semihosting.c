// What the probe needs on an AVR, whose C library has no files: its two files, its exit code and the meter.
#include <stdio.h>
#include <stdlib.h>

#include "host_call.h"
#include "meter.h"

FILE *fopen(const char *path, const char *mode) {
  static FILE file;
  (void)path, (void)mode;
  return &file;
}

size_t fread(void *data, size_t size, size_t count, FILE *file) {
  (void)file;
  return host_call(HOST_READ, (uintptr_t)data, size * count, 0, 0) / size;
}

size_t fwrite(const void *data, size_t size, size_t count, FILE *file) {
  (void)file;
  host_call(HOST_WRITE, (uintptr_t)data, size * count, 0, 0);
  return count;
}

int fclose(FILE *file) {
  (void)file;
  return 0;
}

void exit(int code) {
  for (;;) host_call(HOST_EXIT, (uint16_t)code, 0, 0, 0);
}

void abort(void) {
  exit(EXIT_FAILURE);
}

void meter_start(void) {
  host_call(HOST_METER_START, 0, 0, 0, 0);
}

cost_t meter_stop(void) {
  cost_t cost = {0, 0};
  host_call(HOST_METER_READ, (uintptr_t)&cost, 0, 0, 0);
  return cost;
}

uint32_t meter_instructions(void) {
  return meter_stop().instructions;
}

void meter_spin(uint16_t turns) {
  __asm__ volatile("1: sbiw %0, 1\n brne 1b" : "+w"(turns));
}
