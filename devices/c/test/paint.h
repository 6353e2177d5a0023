// Measures the stack by painting it, and seeing how much of the paint is gone.
#ifndef PAINT_H
#define PAINT_H

#include <stdint.h>

#define PAINT 0xa5c3e187u
#define PAINTED_WORDS 1024

// Inlined, so that it has no frame of its own to paint over.
__attribute__((always_inline)) static inline void paint_stack(volatile uint32_t *caller, volatile uint32_t *own) {
  for (volatile uint32_t *word = caller - PAINTED_WORDS; word < own; word++) *word = PAINT;
}

__attribute__((always_inline)) static inline uint32_t stack_bytes_used(const volatile uint32_t *caller) {
  const volatile uint32_t *deepest = caller - PAINTED_WORDS;
  while (*deepest == PAINT) deepest++;
  return (uint32_t)(caller - deepest) * sizeof *deepest;
}

#endif
