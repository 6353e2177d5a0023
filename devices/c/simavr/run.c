// Runs a program that needs nothing but memory: run-avr IMAGE
#include <stdlib.h>

#include "chip.h"

int main(int count, char **arguments) {
  if (count != 2) return EXIT_FAILURE;
  for (avr_t *chip = chip_load(arguments[1], true);;) chip_step(chip);
}
