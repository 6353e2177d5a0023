// What a stretch of code costs. Only an emulated chip can tell: on the host both figures are 0.
#ifndef METER_H
#define METER_H

#include <stdint.h>

typedef struct {
  uint32_t instructions; // UINT32_MAX when there were too many to count.
  uint32_t stack_bytes;  // Below the function that started the meter.
} cost_t;

#ifdef EMULATED
void meter_start(void);
uint32_t meter_instructions(void); // Since the start.
cost_t meter_stop(void);
void meter_spin(uint16_t turns); // Two instructions a turn, to check the meter by.
#else
static inline void meter_start(void) {
}
static inline uint32_t meter_instructions(void) {
  return 0;
}
static inline cost_t meter_stop(void) {
  return (cost_t){0, 0};
}
static inline void meter_spin(uint16_t turns) {
  (void)turns;
}
#endif

#endif
