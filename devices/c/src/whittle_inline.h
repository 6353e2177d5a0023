#ifndef WHITTLE_INLINE_H
#define WHITTLE_INLINE_H

#include "whittle_limits.h"

// For the few functions in the innermost loops. Firmware is mostly built with -Os, which would call them, and in an
// integer build a call costs as much as their work.
#if WHITTLE_INTEGER && defined(__GNUC__)
#define WHITTLE_INLINE __attribute__((always_inline)) static inline
#else
#define WHITTLE_INLINE static inline
#endif

#endif
