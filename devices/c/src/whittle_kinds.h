// The kinds of feature of docs/model-format.md, and what each takes beside its source.
#ifndef WHITTLE_KINDS_H
#define WHITTLE_KINDS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// In the order of their codes: the name, what its `a` and `b` are, the view of its source that it reads, and the first
// bank that has it. To add a kind, append a row here and its formula to whittle_features.c.
#define WHITTLE_FEATURE_KINDS(KIND)          \
  KIND(MEAN, NOTHING, CENTRED, 1)            \
  KIND(DEVIATION, NOTHING, CENTRED, 1)       \
  KIND(LOG_VARIANCE, NOTHING, CENTRED, 1)    \
  KIND(MIN, NOTHING, CENTRED, 1)             \
  KIND(MAX, NOTHING, CENTRED, 1)             \
  KIND(SKEW, NOTHING, CENTRED, 1)            \
  KIND(LOG_KURTOSIS, NOTHING, CENTRED, 1)    \
  KIND(LOG_MEAN_SQUARE, NOTHING, CENTRED, 1) \
  KIND(DIFF_MEAN_ABS, NOTHING, STEPS, 1)     \
  KIND(DIFF_SKEW, NOTHING, STEPS, 1)         \
  KIND(ZERO_CROSSINGS, NOTHING, CENTRED, 1)  \
  KIND(AUTOCORRELATION, LAG, CENTRED, 1)     \
  KIND(ENTROPY, NOTHING, SPECTRUM, 1)        \
  KIND(CENTROID, NOTHING, SPECTRUM, 1)       \
  KIND(BAND, BINS, SPECTRUM, 1)              \
  KIND(CORRELATION, SOURCE, CENTRED, 1)      \
  KIND(LOG_CREST, NOTHING, CENTRED, 1)       \
  KIND(ENVELOPE, BINS, ENVELOPE, 1)          \
  KIND(LAST, NOTHING, CENTRED, 1)            \
  KIND(SLOPE, NOTHING, CENTRED, 1)           \
  KIND(WINDOW, EACH_SAMPLE, CENTRED, 1)      \
  KIND(SPECTRUM, EACH_BIN, SPECTRUM, 1)      \
  KIND(SEGMENT, SAMPLES, CENTRED, 2)         \
  KIND(ROTATION, SOURCE, CENTRED, 2)         \
  KIND(ABS_DEVIATION, NOTHING, CENTRED, 2)   \
  KIND(ABOVE_MEAN, NOTHING, CENTRED, 2)

#define WHITTLE_KIND_NAME(name, takes, view, bank) WHITTLE_FEATURE_##name,
typedef enum { WHITTLE_FEATURE_KINDS(WHITTLE_KIND_NAME) WHITTLE_FEATURE_KIND_COUNT } whittle_feature_kind_t;

// A lag or a source is in `a`, and a range runs from `a` up to `b`. Each place of the last two is a feature of its own.
typedef enum {
  WHITTLE_TAKES_NOTHING,
  WHITTLE_TAKES_LAG,
  WHITTLE_TAKES_SOURCE,
  WHITTLE_TAKES_BINS,
  WHITTLE_TAKES_SAMPLES,
  WHITTLE_TAKES_EACH_BIN,
  WHITTLE_TAKES_EACH_SAMPLE,
} whittle_takes_t;

// In the order that they are built. The spectrum is made from the centred samples; the others start afresh.
typedef enum {
  WHITTLE_VIEW_CENTRED,
  WHITTLE_VIEW_SPECTRUM,
  WHITTLE_VIEW_ENVELOPE,
  WHITTLE_VIEW_STEPS,
  WHITTLE_VIEWS,
} whittle_view_t;

// For each kind: what it takes in bits 0 to 2, its view in bits 3 and 4, and its bank above those.
extern const uint8_t whittle_kinds[WHITTLE_FEATURE_KIND_COUNT];

static inline whittle_takes_t whittle_kind_takes(whittle_feature_kind_t kind) {
  return (whittle_takes_t)(whittle_kinds[kind] & 7);
}

static inline whittle_view_t whittle_kind_view(whittle_feature_kind_t kind) {
  return (whittle_view_t)(whittle_kinds[kind] >> 3 & 3);
}

static inline unsigned whittle_kind_bank(whittle_feature_kind_t kind) {
  return whittle_kinds[kind] >> 5u;
}

static inline bool whittle_kind_is_run(whittle_feature_kind_t kind) {
  return whittle_kind_takes(kind) >= WHITTLE_TAKES_EACH_BIN;
}

#ifdef __cplusplus
}
#endif
#endif
