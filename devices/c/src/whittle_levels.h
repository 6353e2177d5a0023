// Features as small integers, and the exact arithmetic on them that classifiers are made of.
#ifndef WHITTLE_LEVELS_H
#define WHITTLE_LEVELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// (value − offset) × gain, rounded half away from zero and clipped to ±2,047. A missing value is level 0.
void whittle_levels_quantise(const float *values, const uint8_t *offsets, const uint8_t *gains, size_t count,
                             int16_t *levels);

// The same with a gain and an offset packed as two varints for each value, which `whittle_levels_check` has passed.
void whittle_levels_unpack(const float *values, const uint8_t *scaling, size_t count, int16_t *levels);
bool whittle_levels_check(const uint8_t *scaling, size_t count);

// (levels · weights) × scale / 2^shift, rounded towards zero and clipped to ±32,767. `count` is from 1 to 8,192.
int16_t whittle_levels_project(const int16_t *levels, const int8_t *weights, size_t count, uint8_t scale,
                               uint8_t shift);

// The squared distance to `count` little-endian int16.
uint64_t whittle_levels_distance(const int16_t *point, const uint8_t *target, size_t count);

// The same to `count` int8 that are each multiplied by 2^shift, for a shift of up to 8.
uint64_t whittle_levels_short_distance(const int16_t *point, const int8_t *target, size_t count, unsigned shift);

#endif
