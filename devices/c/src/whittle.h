// Whittle's runtime for microcontrollers: C99 with no heap, no globals and no I/O. The caller lends every buffer.
#ifndef WHITTLE_H
#define WHITTLE_H

#include "whittle_device.h"
#include "whittle_message.h"
#include "whittle_model.h"
#include "whittle_serial.h"
#include "whittle_states.h"
#include "whittle_status.h"
#include "whittle_stream.h"
#include "whittle_update.h"

#endif
