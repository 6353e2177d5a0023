// What a build has room for. A model past a limit is refused with WHITTLE_ERROR_LIMITS. Prototypes,
// matrices and supports cost no RAM, so only the format limits them.
//
// These size structures: to change one, edit it here or give the same -D to every file that includes whittle.h.
#ifndef WHITTLE_LIMITS_H
#define WHITTLE_LIMITS_H

// The newest model format that the build reads, and tells the gateway of. 1 saves about a kilobyte of flash.
#ifndef WHITTLE_FORMAT_MAX
#define WHITTLE_FORMAT_MAX 2
#endif

// 1 keeps the window as int16 counts, and computes features in fixed point. It is for chips without a floating-point
// unit, and runs the same models. Such a build takes no floats, and so no vectors.
#ifndef WHITTLE_INTEGER
#define WHITTLE_INTEGER 0
#endif

// Among how many pushes the work on one window is shared, up to 32. Its prediction comes with the last of them. Each
// after the first costs room for one more sample.
#ifndef WHITTLE_SPREAD
#define WHITTLE_SPREAD (WHITTLE_INTEGER ? 4 : 1)
#endif

// 1 builds in mixtures of dissimilarities, and the raw samples and spectrum bins that they compare. With 0 they cost
// nothing, and are refused with WHITTLE_ERROR_VERSION.
#ifndef WHITTLE_MIXTURES
#define WHITTLE_MIXTURES 0
#endif

// 1 builds in models that answer "unknown", novelty models among them. With 0 they cost nothing, and are refused with
// WHITTLE_ERROR_VERSION.
#ifndef WHITTLE_REJECT
#define WHITTLE_REJECT 0
#endif

// 1 builds in models that detect events. With 0 they cost nothing, and are refused with WHITTLE_ERROR_VERSION.
#ifndef WHITTLE_EVENTS
#define WHITTLE_EVENTS 0
#endif

// 1 builds in models of steady states, and the limits of channels that hold. With 0 such models are refused with
// WHITTLE_ERROR_VERSION, and a channel holds for ever.
#ifndef WHITTLE_STATES
#define WHITTLE_STATES 0
#endif

// Classes of events in a model, up to 254. Each costs 8 bytes in a stream, for its count.
#ifndef WHITTLE_EVENT_CLASSES_MAX
#define WHITTLE_EVENT_CLASSES_MAX 16
#endif

// Events that a device keeps while it is offline, up to 255. Each costs 16 bytes in a device that detects any.
#ifndef WHITTLE_UNSENT_MAX
#define WHITTLE_UNSENT_MAX 8
#endif

// How many consecutive windows vote on each prediction, up to 32. Each costs 2 bytes in a stream. 1 costs nothing.
#ifndef WHITTLE_SMOOTHING
#define WHITTLE_SMOOTHING 1
#endif

// Features in a model, up to 8,192. Each costs 2 bytes in a stream and 6 of stack. Every raw sample or bin is one.
#ifndef WHITTLE_FEATURES_MAX
#if WHITTLE_MIXTURES
#define WHITTLE_FEATURES_MAX 256
#elif WHITTLE_FORMAT_MAX > 1
#define WHITTLE_FEATURES_MAX 64
#else
#define WHITTLE_FEATURES_MAX 32
#endif
#endif

// Channels in a sample, up to 64. Each costs 12 bytes in a stream and a pointer of stack.
#ifndef WHITTLE_CHANNELS_MAX
#define WHITTLE_CHANNELS_MAX 12
#endif

// Rows in one Ω, up to 255. Each costs 2 bytes of stack.
#ifndef WHITTLE_RANK_MAX
#define WHITTLE_RANK_MAX 32
#endif

// Dissimilarities in a mixture, up to 64. Each costs 57 bytes of stack.
#ifndef WHITTLE_COMPONENTS_MAX
#define WHITTLE_COMPONENTS_MAX 8
#endif

// Features that one dissimilarity compares, up to 8,192. Each costs 12 bytes of the scratch space that a stream
// borrows.
#ifndef WHITTLE_PART_MAX
#define WHITTLE_PART_MAX 128
#endif

// Whether a device has anything to report but predictions.
#define WHITTLE_DETECTS WHITTLE_EVENTS

// A model's columns are its channels or, when it takes vectors, its features.
#define WHITTLE_COLUMNS_MAX (WHITTLE_FEATURES_MAX > WHITTLE_CHANNELS_MAX ? WHITTLE_FEATURES_MAX : WHITTLE_CHANNELS_MAX)

#endif
