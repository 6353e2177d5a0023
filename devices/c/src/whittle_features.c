// All the work is done in one buffer. It holds one view of one source at a time, and every feature that reads that
// view is computed before the next replaces it. So no view is built twice, and none that no feature reads.
#include "whittle_features.h"

#include <float.h>
#include <math.h>

#include "whittle_float.h"
#include "whittle_series.h"
#include "whittle_source.h"
#include "whittle_spectrum.h"

// An empty band holds only rounding noise. This share of the variance hides it.
#define BAND_FLOOR 1e-6f

typedef struct {
  const whittle_signal_t *signal;
  const float *const *channels;
  float *buffer;
  whittle_source_t source;
  whittle_series_t series; // Of the samples, of their envelope or of their steps.
  size_t bin_count;
  float mean_step_size;
} work_t;

// Writes the differences of neighbouring samples, and gives the mean of their sizes. They are taken from the samples
// themselves, because centring would round the even steps of a ramp into noise.
static float write_steps(const whittle_source_t *source, size_t count, float *steps) {
  float total = 0;
  float before = whittle_source_at(source, 0);
  for (size_t at = 0; at < count; at++) {
    const float after = whittle_source_at(source, at + 1);
    steps[at] = after - before;
    total += fabsf(steps[at]);
    before = after;
  }
  return total / (float)count;
}

static void build_view(work_t *work, whittle_view_t view) {
  const size_t count = work->signal->window;
  float *buffer = work->buffer;
  if (view == WHITTLE_VIEW_CENTRED) {
    for (size_t at = 0; at < count; at++) buffer[at] = whittle_source_at(&work->source, at);
    whittle_series_init(&work->series, buffer, count);
  } else if (view == WHITTLE_VIEW_SPECTRUM) {
    work->bin_count = whittle_power_spectrum(buffer, count);
  } else if (view == WHITTLE_VIEW_ENVELOPE) {
    write_steps(&work->source, count - 1, buffer + 1);
    buffer[0] = buffer[1];
    for (size_t at = 0; at < count; at++) buffer[at] = fabsf(buffer[at]);
    whittle_series_init(&work->series, buffer, count);
    work->bin_count = whittle_power_spectrum(buffer, count);
  } else {
    work->mean_step_size = write_steps(&work->source, count - 1, buffer);
    whittle_series_init(&work->series, buffer, count - 1);
  }
}

// The other source is read twice, for its mean and then for the rest, since there is no second buffer to centre it in.
// With `is_rotation` it meets (x[i − 1] − x[i + 1]) / 2 in place of x[i], which sums to the area that the two enclose.
static float correlation(const work_t *work, size_t other_index, bool is_rotation) {
  const whittle_series_t *own = &work->series;
  whittle_source_t other;
  whittle_source_open(&other, work->signal, work->channels, other_index);
  const float origin = whittle_source_at(&other, 0);
  float total = 0;
  for (size_t at = 1; at < own->count; at++) total += whittle_source_at(&other, at) - origin;
  if (whittle_float_is_missing(total)) return NAN;

  const float shift = total / (float)own->count;
  float squares = 0;
  float products = 0;
  for (size_t at = 0; at < own->count; at++) {
    const float centred = whittle_source_at(&other, at) - origin - shift;
    squares += centred * centred;
    products += centred * (is_rotation ? whittle_series_fall(own, at) : own->centred[at]);
  }
  const float variance = squares / (float)own->count;
  if (own->flat || variance < WHITTLE_FLAT) return 0;
  return products / (float)own->count / (own->deviation * sqrtf(variance));
}

static float log_crest(const whittle_series_t *series) {
  const float high = whittle_series_peak(series, 1);
  const float low = whittle_series_peak(series, -1);
  return whittle_log((high > low ? high : low) / series->deviation);
}

// From 0 for one pure tone to 1 for white noise.
static float spectral_entropy(const float *power, size_t bin_count) {
  const float per_total = 1 / whittle_sum(power + 1, bin_count - 1);
  float entropy = 0;
  for (size_t bin = 1; bin < bin_count; bin++) {
    const float share = power[bin] * per_total;
    if (share >= FLT_MIN) entropy -= share * whittle_log(share);
  }
  return entropy / whittle_log((float)(bin_count - 1));
}

// As a share of half the rate. Summed from the top, bin k is part of k running totals, which weights it by k.
static float spectral_centroid(const float *power, size_t bin_count) {
  float total = 0;
  float weighted = 0;
  for (size_t bin = bin_count - 1; bin >= 1; bin--) {
    total += power[bin];
    weighted += total;
  }
  return weighted / total / (float)(bin_count - 1);
}

static float range_sum(const float *values, whittle_feature_t range) {
  return whittle_sum(values + range.a, (size_t)(range.b - range.a));
}

static float log_energy(float energy) {
  return whittle_log(energy + WHITTLE_FLAT);
}

static float evaluate(const work_t *work, whittle_feature_t feature) {
  const whittle_series_t *x = &work->series;
  const float *power = work->buffer;
  if (whittle_float_is_missing(x->mean)) return NAN;
  switch (feature.kind) {
  case WHITTLE_FEATURE_MEAN: return x->mean;
  case WHITTLE_FEATURE_DEVIATION: return x->deviation;
  case WHITTLE_FEATURE_LOG_VARIANCE: return log_energy(x->variance);
  case WHITTLE_FEATURE_MIN: return -whittle_series_peak(x, -1);
  case WHITTLE_FEATURE_MAX: return whittle_series_peak(x, 1);
  case WHITTLE_FEATURE_SKEW:
  case WHITTLE_FEATURE_DIFF_SKEW: return whittle_series_moment(x, 3);
  case WHITTLE_FEATURE_LOG_KURTOSIS: return x->flat ? 0 : whittle_log(whittle_series_moment(x, 4));
  case WHITTLE_FEATURE_LOG_MEAN_SQUARE: return log_energy(x->variance + x->mean * x->mean);
  case WHITTLE_FEATURE_DIFF_MEAN_ABS: return work->mean_step_size;
  case WHITTLE_FEATURE_ZERO_CROSSINGS: return whittle_series_zero_crossings(x);
  case WHITTLE_FEATURE_AUTOCORRELATION: return whittle_series_autocorrelation(x, feature.a);
  case WHITTLE_FEATURE_ENTROPY: return x->flat ? 0 : spectral_entropy(power, work->bin_count);
  case WHITTLE_FEATURE_CENTROID: return x->flat ? 0 : spectral_centroid(power, work->bin_count);
  case WHITTLE_FEATURE_BAND: return log_energy(range_sum(power, feature) + BAND_FLOOR * x->variance);
  case WHITTLE_FEATURE_CORRELATION: return correlation(work, feature.a, false);
  case WHITTLE_FEATURE_LOG_CREST: return x->flat ? 0 : log_crest(x);
  case WHITTLE_FEATURE_ENVELOPE:
    return whittle_log(range_sum(power, feature) / (x->mean * x->mean + WHITTLE_FLAT) + BAND_FLOOR);
  case WHITTLE_FEATURE_LAST: return whittle_source_at(&work->source, x->count - 1);
  case WHITTLE_FEATURE_SLOPE:
    return whittle_source_at(&work->source, x->count - 1) - whittle_source_at(&work->source, 0);
#if WHITTLE_MIXTURES
  case WHITTLE_FEATURE_WINDOW: return whittle_source_at(&work->source, feature.a);
  case WHITTLE_FEATURE_SPECTRUM: return sqrtf(power[feature.a]);
#endif
#if WHITTLE_FORMAT_MAX > 1
  case WHITTLE_FEATURE_SEGMENT: return range_sum(x->centred, feature) / (float)(feature.b - feature.a);
  case WHITTLE_FEATURE_ROTATION: return correlation(work, feature.a, true);
  case WHITTLE_FEATURE_ABS_DEVIATION: return whittle_series_abs_deviation(x);
  case WHITTLE_FEATURE_ABOVE_MEAN: return whittle_series_above_mean(x);
#endif
  default: return NAN;
  }
}

// One bit for each view that must be built for this source.
static unsigned views_needed(const whittle_signal_t *signal, size_t source) {
  unsigned views = 0;
  const uint8_t *code = signal->features;
  for (size_t end = 0; end < signal->feature_count;) {
    const whittle_feature_t feature = whittle_signal_next_feature(signal, &code);
    end += whittle_feature_length(feature);
    if (feature.source == source) views |= 1u << whittle_kind_view(feature.kind);
  }
  return views & 1u << WHITTLE_VIEW_SPECTRUM ? views | 1u << WHITTLE_VIEW_CENTRED : views;
}

void whittle_features_compute(const whittle_signal_t *signal, const float *const *channels, float *scratch,
                              float *features) {
  work_t work = {.signal = signal, .channels = channels, .buffer = scratch};
  for (size_t source = 0, computed = 0; computed < signal->feature_count; source++) {
    const unsigned views = views_needed(signal, source);
    if (views != 0) whittle_source_open(&work.source, signal, channels, source);
    for (whittle_view_t view = WHITTLE_VIEW_CENTRED; view < WHITTLE_VIEWS; view++) {
      if (!(views & 1u << view)) continue;
      build_view(&work, view);
      const uint8_t *code = signal->features;
      for (size_t first = 0, length; first < signal->feature_count; first += length) {
        whittle_feature_t feature = whittle_signal_next_feature(signal, &code);
        length = whittle_feature_length(feature);
        if (feature.source != source || whittle_kind_view(feature.kind) != view) continue;
        for (size_t at = 0; at < length; at++, feature.a++) features[first + at] = evaluate(&work, feature);
        computed += length;
      }
    }
  }
}
