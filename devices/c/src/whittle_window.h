// The samples that a stream holds. Only the runtime calls these.
#ifndef WHITTLE_WINDOW_H
#define WHITTLE_WINDOW_H

#include "whittle_stream.h"

// The highest of the samples that are held for one of the model's columns less the lowest, in the channel's unit.
// Missing samples are passed over, and with no others it is 0.
float whittle_window_range(const whittle_stream_t *stream, size_t column);

#endif
