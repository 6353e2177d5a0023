// A whole device: it classifies samples, streams them, and keeps its model up to date.
//
//   whittle_device_init(&device, &config, boot);
//   on every connect:   subscribe to WHITTLE_ROUTE_CHUNKS, then whittle_device_greet(&device, now_ms)
//   on every chunk:     whittle_device_receive(&device, payload, size, now_ms)
//   on every sample:    if (whittle_device_push(&device, sample, time_ms, &prediction)) show(prediction.label)
//   now and then:       whittle_device_tick(&device, now_ms)
//
// Calls on one device must not overlap, and a callback must not call back in. Times may wrap.
#ifndef WHITTLE_DEVICE_H
#define WHITTLE_DEVICE_H

#include "whittle_message.h"
#include "whittle_update.h"

#ifdef __cplusplus
extern "C" {
#endif

// How long a chunk may take before it is asked for again.
#ifndef WHITTLE_RETRY_MS
#define WHITTLE_RETRY_MS 2000u
#endif

// A hello is repeated this often, for a gateway that was away when the device connected to their broker.
#ifndef WHITTLE_GREETING_MS
#define WHITTLE_GREETING_MS 300000u
#endif

// A quiet device streams while it has a label and for this long after, since an event is learned with its surroundings.
#ifndef WHITTLE_TEACHING_MS
#define WHITTLE_TEACHING_MS 10000u
#endif

// Raw samples, in the units or counts that the task is configured for. A device that pushes vectors leaves it all zero,
// but for the memory in a build with mixtures.
typedef struct {
  whittle_format_t format;
  float rate_hz; // Until a model says otherwise.
  void *rows;    // Room for `length` samples, which are sent together. NULL on a device that never streams.
  uint16_t length;
  float *memory; // WHITTLE_STREAM_FLOATS of the sensor.
  size_t memory_floats;
} whittle_sampling_t;

#if WHITTLE_DETECTS
// What the firmware does when its model detects something. Each may be NULL, and its argument lasts only for the call.
typedef struct {
  void (*on_event)(void *context, const whittle_event_t *event);
  void *context;
} whittle_listener_t;

// Private: what waits for the transport.
typedef struct {
  uint32_t key; // Of its class.
  uint32_t from_ms;
  uint32_t to_ms;
  uint8_t confidence;
} whittle_occurrence_t;
#endif

// Borrowed for good, and never written, so it may lie in flash.
typedef struct {
  whittle_identity_t identity;
  whittle_sensor_t sensor;
  whittle_sampling_t sampling;
  whittle_transport_t transport;
  whittle_storage_t storage;
  whittle_trust_t trust;
#if WHITTLE_DETECTS
  whittle_listener_t listener;
#endif
} whittle_config_t;

// It points into itself, so it must not be moved.
typedef struct {
  bool sends_samples;       // Firmware may change these two at any time. At first samples are sent,
  bool sends_predictions;   // and predictions are not.
  whittle_status_t failure; // Why a message was last lost. Firmware may read and clear it.
  whittle_sender_t sender;  // For messages of the firmware's own, such as a label for a span.
  whittle_update_t update;
  whittle_stream_t stream;
#if WHITTLE_DETECTS
  bool sends_occurrences; // Events, unless the gateway gets the samples and finds them itself. True at first.
  bool quiet;             // While its model detects events, it sends no unlabelled samples. The gateway sets this.
#endif
  // The rest is private.
  const whittle_config_t *config;
  const char *label;
  uint16_t frame_length;
  float frame_rate_hz;
  uint32_t frame_ms;
  uint32_t sampled_ms;
  uint32_t asked_ms;
  uint32_t greeted_ms;
#if WHITTLE_DETECTS
  uint32_t labelled_ms;
  bool is_teaching;
  bool is_heard; // It streams, and the transport took its latest samples.
  uint8_t unsent_count;
  whittle_occurrence_t unsent[WHITTLE_UNSENT_MAX];
#endif
} whittle_device_t;

// `boot` is as in a sender. Fails as whittle_stream_init does, or with WHITTLE_ERROR_ARGUMENT for a configuration that
// cannot work, or with the reason why the first model cannot run.
whittle_status_t whittle_device_init(whittle_device_t *device, const whittle_config_t *config, uint32_t boot);

// Says who the device is and what it runs, and resumes a download.
void whittle_device_greet(whittle_device_t *device, uint32_t now_ms);

// Takes a chunk and answers it. It is done with `payload` before it publishes, so a client may use one buffer for both.
whittle_outcome_t whittle_device_receive(whittle_device_t *device, const uint8_t *payload, size_t size,
                                         uint32_t now_ms);

#if WHITTLE_DETECTS
// Takes a message from WHITTLE_ROUTE_MODE, and sets `quiet` by it.
void whittle_device_receive_mode(whittle_device_t *device, const uint8_t *payload, size_t size);
#endif

// Repeats what may have been lost. Once a second is enough.
void whittle_device_tick(whittle_device_t *device, uint32_t now_ms);

// The rate to sample at: the running model's, or else the configured one.
float whittle_device_rate_hz(const whittle_device_t *device);

// Takes a vector, or one sample in the configured format, measured at `time_ms`. Gives true with a prediction.
bool whittle_device_push(whittle_device_t *device, const void *values, uint32_t time_ms,
                         whittle_prediction_t *prediction);

// Labels what is pushed from now on, or with NULL stops. The text is borrowed until the next call returns.
void whittle_device_label(whittle_device_t *device, const char *label);

// Sends the samples that wait for their frame to fill, as before a sleep.
void whittle_device_flush(whittle_device_t *device);

// The same when the samples stop. It also drops the partial window, and reports an event that waited for more of them.
void whittle_device_pause(whittle_device_t *device);

#ifdef __cplusplus
}
#endif
#endif
