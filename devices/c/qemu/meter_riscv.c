// Under `-icount shift=0`, QEMU's `instret` counts instructions exactly.
#include "meter.h"
#include "paint.h"

static volatile uint32_t *caller_stack;
static uint32_t started;

static uint32_t retired(void) {
  uint32_t count;
  __asm__ volatile(".option push\n .option arch, +zicsr\n rdinstret %0\n .option pop" : "=r"(count));
  return count;
}

void meter_start(void) {
  volatile uint32_t *own_stack;
  __asm__ volatile("mv %0, sp" : "=r"(own_stack));
  caller_stack = __builtin_dwarf_cfa();
  paint_stack(caller_stack, own_stack);
  started = retired();
}

uint32_t meter_instructions(void) {
  return retired() - started;
}

cost_t meter_stop(void) {
  const uint32_t instructions = meter_instructions();
  return (cost_t){instructions, stack_bytes_used(caller_stack)};
}

void meter_spin(uint16_t turns) {
  uint32_t left = turns;
  __asm__ volatile("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(left));
}
