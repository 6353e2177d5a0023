// Private to the device: it tells the firmware and the gateway what its model detects, and follows the quiet mode.
// In a build that detects nothing, these calls cost nothing.
#ifndef WHITTLE_OCCURRENCES_H
#define WHITTLE_OCCURRENCES_H

#include "whittle_device.h"

#if WHITTLE_DETECTS

// Passes on the event that the stream has just found, if any. The stream's last sample is that of `sampled_ms`.
void whittle_occurrences_collect(whittle_device_t *device);

// Sends what the transport did not take before.
void whittle_occurrences_send(whittle_device_t *device);

// Whether the quiet mode keeps a sample of this time on the device.
bool whittle_occurrences_withhold(whittle_device_t *device, uint32_t time_ms);

#else
#define whittle_occurrences_collect(device) (void)(device)
#define whittle_occurrences_send(device) (void)(device)
#define whittle_occurrences_withhold(device, time_ms) false
#endif
#endif
