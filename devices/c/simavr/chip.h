// An ATmega2560 at 16 MHz under simavr, which answers the calls of host_call.h.
#ifndef CHIP_H
#define CHIP_H

#include <stdbool.h>

#include <sim_avr.h>

// With `has_external_ram`, all of the 64 kB that it can address are there, in place of its own 8. Exits on failure.
avr_t *chip_load(const char *image, bool has_external_ram);

// Runs one instruction. Exits when the program does, or crashes.
void chip_step(avr_t *chip);

#endif
