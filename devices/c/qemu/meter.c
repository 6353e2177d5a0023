// Under `-icount shift=3` every instruction takes 8 ns of the board's time, so SysTick counts instructions: 5 a tick on
// the M4 and 7.8 on the M0.
#include "meter.h"

#include "paint.h"

#define INSTRUCTION_NS 8

#define SYSTICK_CONTROL (*(volatile uint32_t *)0xe000e010u)
#define SYSTICK_RELOAD (*(volatile uint32_t *)0xe000e014u)
#define SYSTICK_CURRENT (*(volatile uint32_t *)0xe000e018u)
#define SYSTICK_ON_CORE_CLOCK 5u
#define SYSTICK_WRAPPED (1u << 16)
#define SYSTICK_MAX 0xffffffu

static volatile uint32_t *caller_stack;

void meter_start(void) {
  volatile uint32_t *own_stack;
  __asm__ volatile("mov %0, sp" : "=r"(own_stack));
  caller_stack = __builtin_dwarf_cfa();
  paint_stack(caller_stack, own_stack);

  SYSTICK_RELOAD = SYSTICK_MAX;
  SYSTICK_CONTROL = SYSTICK_ON_CORE_CLOCK;
  SYSTICK_CURRENT = 0;
}

uint32_t meter_instructions(void) {
  const uint32_t ticks = (0 - SYSTICK_CURRENT) & SYSTICK_MAX;
  return ticks * (1000 / INSTRUCTION_NS) / METER_CLOCK_MHZ;
}

cost_t meter_stop(void) {
  const uint32_t instructions = meter_instructions();
  return (cost_t){SYSTICK_CONTROL & SYSTICK_WRAPPED ? UINT32_MAX : instructions, stack_bytes_used(caller_stack)};
}

void meter_spin(uint16_t turns) {
  uint32_t left = turns;
  __asm__ volatile(".syntax unified\n 1: subs %0, #1\n bne 1b" : "+l"(left) : : "cc");
}
