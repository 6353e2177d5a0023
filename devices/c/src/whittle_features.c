// All the work is done in one buffer. It holds one view of one source at a time, and every feature that reads that
// view is computed before the next replaces it. So no view is built twice, and none that no feature reads.
#include "whittle_features.h"

#include <math.h>

#include "whittle_float.h"
#include "whittle_inline.h"
#include "whittle_log.h"
#include "whittle_spectrum.h"

// An empty band holds only rounding noise. This share of the variance hides it.
#define BAND_FLOOR 1e-6f

#define NO_STAGE UINT16_MAX

typedef struct {
  const whittle_signal_t *signal;
  const whittle_column_t *columns;
  whittle_value_t *buffer;
  unsigned built; // The stage whose view is in the buffer.
  whittle_source_t source;
  whittle_series_t series; // Of the samples, of their envelope or of their steps.
  whittle_spectrum_t spectrum;
  float mean_step_size;
} work_t;

// The spectrum is made from the centred samples, which the stage before may have left in the buffer.
static void build_view(work_t *work, unsigned stage) {
  whittle_series_t *series = &work->series;
  const size_t count = work->signal->window;
  const unsigned source = stage / WHITTLE_VIEWS, view = stage % WHITTLE_VIEWS;
  const bool is_open = work->built / WHITTLE_VIEWS == source;
  if (!is_open) whittle_source_open(&work->source, work->signal, work->columns, source);
  work->built = stage;

  if (view == WHITTLE_VIEW_STEPS) {
    work->mean_step_size = whittle_series_of_steps(series, &work->source, count, work->buffer);
    return;
  }
  if (view == WHITTLE_VIEW_ENVELOPE) whittle_series_of_envelope(series, &work->source, count, work->buffer);
  else if (!is_open) whittle_series_of_samples(series, &work->source, count, work->buffer);
  if (view != WHITTLE_VIEW_CENTRED) whittle_spectrum_of(&work->spectrum, series);
}

// A feature of two sources reads the second a block at a time, and cannot keep it. An integer build gives that part to
// the one that comes first, which is the cheaper to read. A rotation then changes its sign.
WHITTLE_INLINE bool is_turned_round(whittle_feature_t feature) {
  return WHITTLE_INTEGER && feature.a > feature.source && whittle_kind_takes(feature.kind) == WHITTLE_TAKES_SOURCE;
}

// Features are computed in the order of these numbers: by the source that is in the buffer, and then by its view.
WHITTLE_INLINE unsigned stage_of(whittle_feature_t feature) {
  const unsigned source = is_turned_round(feature) ? feature.a : feature.source;
  return source * WHITTLE_VIEWS + whittle_kind_view(feature.kind);
}

static float correlation(const work_t *work, whittle_feature_t feature) {
  const bool is_rotation = WHITTLE_FORMAT_MAX > 1 && feature.kind == WHITTLE_FEATURE_ROTATION;
  whittle_source_t other;
  whittle_source_open(&other, work->signal, work->columns, is_turned_round(feature) ? feature.source : feature.a);
  const float value = whittle_series_correlation(&work->series, &other, is_rotation);
  return is_rotation && is_turned_round(feature) ? -value : value;
}

static float log_crest(const whittle_series_t *series) {
  const float high = whittle_series_peak(series, 1);
  const float low = whittle_series_peak(series, -1);
  return whittle_log((high > low ? high : low) / series->deviation);
}

static float log_energy(float energy) {
  return whittle_log(energy + WHITTLE_FLAT);
}

static float evaluate(const work_t *work, whittle_feature_t feature) {
  const whittle_series_t *x = &work->series;
  const whittle_spectrum_t *spectrum = &work->spectrum;
  if (whittle_float_is_missing(x->mean)) return NAN;
  switch (feature.kind) {
  case WHITTLE_FEATURE_MEAN: return x->mean;
  case WHITTLE_FEATURE_DEVIATION: return x->deviation;
  case WHITTLE_FEATURE_LOG_VARIANCE: return log_energy(x->variance);
  case WHITTLE_FEATURE_MIN: return -whittle_series_peak(x, -1);
  case WHITTLE_FEATURE_MAX: return whittle_series_peak(x, 1);
  case WHITTLE_FEATURE_SKEW:
  case WHITTLE_FEATURE_DIFF_SKEW: return x->flat ? 0 : whittle_series_moment(x, 3);
  case WHITTLE_FEATURE_LOG_KURTOSIS: return x->flat ? 0 : whittle_log(whittle_series_moment(x, 4));
  case WHITTLE_FEATURE_LOG_MEAN_SQUARE: return log_energy(x->variance + x->mean * x->mean);
  case WHITTLE_FEATURE_DIFF_MEAN_ABS: return work->mean_step_size;
  case WHITTLE_FEATURE_ZERO_CROSSINGS: return x->flat ? 0 : whittle_series_zero_crossings(x);
  case WHITTLE_FEATURE_AUTOCORRELATION: return x->flat ? 0 : whittle_series_autocorrelation(x, feature.a);
  case WHITTLE_FEATURE_ENTROPY: return x->flat ? 0 : whittle_spectrum_entropy(spectrum);
  case WHITTLE_FEATURE_CENTROID: return x->flat ? 0 : whittle_spectrum_centroid(spectrum);
  case WHITTLE_FEATURE_BAND:
    return log_energy(whittle_spectrum_band(spectrum, feature.a, feature.b) + BAND_FLOOR * x->variance);
  case WHITTLE_FEATURE_CORRELATION: return correlation(work, feature);
  case WHITTLE_FEATURE_LOG_CREST: return x->flat ? 0 : log_crest(x);
  case WHITTLE_FEATURE_ENVELOPE:
    return whittle_log(whittle_spectrum_band(spectrum, feature.a, feature.b) / (x->mean * x->mean + WHITTLE_FLAT) +
                       BAND_FLOOR);
  case WHITTLE_FEATURE_LAST: return whittle_source_at(&work->source, x->count - 1);
  case WHITTLE_FEATURE_SLOPE:
    return whittle_source_at(&work->source, x->count - 1) - whittle_source_at(&work->source, 0);
#if WHITTLE_MIXTURES
  case WHITTLE_FEATURE_WINDOW: return whittle_source_at(&work->source, feature.a);
  case WHITTLE_FEATURE_SPECTRUM: return sqrtf(whittle_spectrum_band(spectrum, feature.a, feature.a + 1u));
#endif
#if WHITTLE_FORMAT_MAX > 1
  case WHITTLE_FEATURE_SEGMENT: return whittle_series_segment(x, feature.a, feature.b);
  case WHITTLE_FEATURE_ROTATION: return correlation(work, feature);
  case WHITTLE_FEATURE_ABS_DEVIATION: return x->flat ? 0 : whittle_series_abs_deviation(x);
  case WHITTLE_FEATURE_ABOVE_MEAN: return x->flat ? 0 : whittle_series_above_mean(x);
#endif
  default: return NAN;
  }
}

// Computes the features of the stage that is next, and finds the one after it.
static void run_stage(work_t *work, whittle_progress_t *progress, float *features) {
  const whittle_signal_t *signal = work->signal;
  const unsigned stage = progress->stage;
  progress->stage = NO_STAGE;
  const uint8_t *code = signal->features;
  for (size_t first = 0, length; first < signal->feature_count; first += length) {
    whittle_feature_t feature = whittle_signal_next_feature(signal, &code);
    length = whittle_feature_length(feature);
    const unsigned own = stage_of(feature);
    if (own > stage && own < progress->stage) progress->stage = (uint16_t)own;
    if (own != stage) continue;
    if (work->built != stage) build_view(work, stage);
    for (size_t at = 0; at < length; at++, feature.a++) features[first + at] = evaluate(work, feature);
    progress->computed = (uint16_t)(progress->computed + length);
  }
}

void whittle_features_continue(const whittle_signal_t *signal, const whittle_column_t *columns, float *scratch,
                               float *features, whittle_progress_t *progress, size_t due) {
  work_t work; // The rest is written before it is read, and a small C library clears memory a byte at a time.
  work.signal = signal;
  work.columns = columns;
  work.buffer = (whittle_value_t *)scratch;
  work.built = NO_STAGE;
  // Stopping between the centred samples and their spectrum would have them built twice.
  while (progress->computed < due ||
         (progress->stage == work.built + 1 && progress->stage % WHITTLE_VIEWS == WHITTLE_VIEW_SPECTRUM)) {
    run_stage(&work, progress, features);
  }
}

void whittle_features_compute(const whittle_signal_t *signal, const whittle_column_t *columns, float *scratch,
                              float *features) {
  whittle_progress_t progress = {0, 0};
  whittle_features_continue(signal, columns, scratch, features, &progress, signal->feature_count);
}
