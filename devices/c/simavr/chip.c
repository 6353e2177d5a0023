#include "chip.h"

#include <sim_elf.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host_call.h"
#include "meter.h"

static uint32_t instructions;
static uint16_t stack_at_start, deepest_stack;

static uint16_t stack_pointer(const avr_t *chip) {
  return (uint16_t)(chip->data[R_SPL] | chip->data[R_SPH] << 8);
}

static FILE *open_once(FILE **file, const char *path, const char *mode) {
  if (!*file && !(*file = fopen(path, mode))) exit(EXIT_FAILURE);
  return *file;
}

static uint16_t serve(avr_t *chip, uint8_t kind, const uint16_t *arguments) {
  static FILE *requests, *replies;
  uint8_t *memory = chip->data;
  const cost_t cost = {instructions, (uint32_t)(stack_at_start - deepest_stack)};
  switch (kind) {
  case HOST_READ:
    return (uint16_t)fread(memory + arguments[0], 1, arguments[1], open_once(&requests, "requests", "rb"));
  case HOST_WRITE:
    return (uint16_t)fwrite(memory + arguments[0], 1, arguments[1], open_once(&replies, "replies", "wb"));
  case HOST_METER_START:
    instructions = 0;
    stack_at_start = deepest_stack = stack_pointer(chip);
    return 0;
  case HOST_METER_READ: memcpy(memory + arguments[0], &cost, sizeof cost); return 0;
  case HOST_VERIFY:
    return crypto_sign_verify_detached(memory + arguments[0], memory + arguments[2], arguments[3],
                                       memory + arguments[1]) == 0;
  default: exit(arguments[0]);
  }
}

static void on_host_call(avr_t *chip, avr_io_addr_t address, uint8_t kind, void *context) {
  (void)address, (void)context;
  uint8_t *block = chip->data + (chip->data[HOST_CALL_LOW] | chip->data[HOST_CALL_HIGH] << 8);
  uint16_t arguments[4];
  memcpy(arguments, block, sizeof arguments);
  const uint16_t result = serve(chip, kind, arguments);
  memcpy(block, &result, sizeof result);
}

// Standard output may be the chip's serial line.
static void log_errors(avr_t *chip, int level, const char *format, va_list values) {
  (void)chip;
  if (level == LOG_ERROR) vfprintf(stderr, format, values);
}

avr_t *chip_load(const char *image, bool has_external_ram) {
  static elf_firmware_t firmware;
  avr_global_logger_set(log_errors);
  avr_t *chip = avr_make_mcu_by_name("atmega2560");
  if (sodium_init() < 0 || !chip || elf_read_firmware(image, &firmware) != 0) exit(EXIT_FAILURE);
  if (has_external_ram) chip->ramend = 0xfffe;
  avr_init(chip);
  firmware.frequency = 16000000;
  avr_load_firmware(chip, &firmware);
  avr_register_io_write(chip, HOST_CALL_KIND, on_host_call, NULL);
  return chip;
}

void chip_step(avr_t *chip) {
  const int state = avr_run(chip);
  if (state == cpu_Done || state == cpu_Crashed) exit(EXIT_FAILURE);
  instructions++;
  // A frame is made by writing the pointer's two bytes in turn, and between those its value means nothing.
  static uint16_t earlier[2];
  const uint16_t stack = stack_pointer(chip);
  if (stack < deepest_stack && stack == earlier[0] && stack == earlier[1]) deepest_stack = stack;
  earlier[1] = earlier[0];
  earlier[0] = stack;
}
