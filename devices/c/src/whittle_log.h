#ifndef WHITTLE_LOG_H
#define WHITTLE_LOG_H

// The natural logarithm of a positive, normal number. Each C library rounds its own differently; this one gives the
// same bits on every chip.
float whittle_log(float value);

#endif
