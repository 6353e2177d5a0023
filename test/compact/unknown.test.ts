import { describe, expect, test } from 'vitest';
import { loadModel } from '../../devices/js/index.ts';
import { PUMP_SIGNAL, simulatePump } from '../../simulator/pump.ts';
import { calibrated, fitCalibration } from '../../src/compact/calibration.ts';
import { evaluateCandidate } from '../../src/compact/gate.ts';
import { radiusFor } from '../../src/compact/guard.ts';
import { metricsOf } from '../../src/compact/metrics.ts';
import { compact, createLearner, featureNames } from '../../src/index.ts';
import { createHoldOut, heldExamples, trainOrHoldOut } from '../../src/learn/hold-out.ts';
import { createRandom, uniform } from '../../src/learn/random.ts';
import { decodeModel, encodeModel, UNRELEASED } from '../../src/model/format.ts';
import { createSmoother } from '../../src/model/smoothing.ts';
import { blobVectors } from '../support/gestures.ts';
import { calibrationError, examplesBySegment } from '../support/unknown.ts';

const names = ['p', 'q', 'r', 's'];
/** The blobs of "a" and "d" overlap, and the others are far apart. */
const OVERLAPPING = ['a', 'd'];

function learnerOf(vectors, settings = {}) {
  const learner = createLearner({ features: names, ...settings });
  for (const { features, label } of vectors) learner.learn(features, label);
  return learner;
}

function jobOf(vectors, budget = {}, release = null) {
  const [learner, holdOut] = [createLearner({ features: names }), createHoldOut({ seed: 1 })];
  for (const [id, { features, label }] of vectors.entries())
    trainOrHoldOut(learner, holdOut, {
      id,
      device: 'd',
      firstMs: id,
      lastMs: id,
      label,
      values: Float32Array.from(features),
    });
  const frame = { space: { names }, envelope: UNRELEASED, seed: 1, current: release && encodeModel(release) };
  return { ...frame, budget, learner: learner.snapshot(), heldOut: heldExamples(holdOut) };
}

const modelOf = (vectors, budget) => loadModel(compact(learnerOf(vectors), budget));
const shareOf = (label, model, vectors) =>
  vectors.filter(({ features }) => model.predict(features).label === label).length / vectors.length;
const errorOf = (predict, vectors) =>
  calibrationError(
    vectors.map(({ features, label }) => ({ ...predict(features), right: predict(features).label === label })),
  );

describe('calibration', () => {
  const [taught, unseen] = [blobVectors(3000, OVERLAPPING), blobVectors(4000, OVERLAPPING, 2)];

  test('a release and a learner are as often right as they say', () => {
    const { release, calibration } = evaluateCandidate(jobOf(taught));
    const learner = learnerOf(taught);
    const corrected = (features) => {
      const { label, confidence } = learner.predict(features);
      return { label, confidence: calibrated(calibration, confidence) };
    };
    expect(errorOf((features) => learner.predict(features), unseen)).toBeGreaterThan(0.08);
    expect(errorOf(loadModel(encodeModel(release)).predict, unseen)).toBeLessThan(0.04);
    expect(errorOf(corrected, unseen)).toBeLessThan(0.06);
  });

  test('a mixture is calibrated on its own examples', () => {
    const own = taught.slice(0, 300);
    const model = loadModel(compact(learnerOf(own, { kind: 'mixture' })));
    expect(errorOf(model.predict, own)).toBeLessThan(0.05);
  });

  test('a few right answers claim no certainty, and a wider margin never means less confidence', () => {
    expect(calibrated(fitCalibration(Array(4).fill({ confidence: 0.7, right: true })), 0.7)).toBeLessThan(0.95);
    const perverse = [0.55, 0.95].flatMap((confidence) => Array(200).fill({ confidence, right: confidence < 0.6 }));
    expect(fitCalibration(perverse).slope).toBeGreaterThanOrEqual(0);
  });

  test("the gate's metrics do not depend on it", () => {
    const job = jobOf(taught.slice(0, 600));
    const { release } = evaluateCandidate(job);
    const boastful = { ...release, classifier: { ...release.classifier, confidence: new Uint8Array(9).fill(255) } };
    expect(metricsOf(boastful, [0, 1, 2, 3], [job.heldOut])).toEqual(metricsOf(release, [0, 1, 2, 3], [job.heldOut]));
  });
});

describe('rejection', () => {
  const [taught, unseen] = [blobVectors(1200), blobVectors(2000, ['a', 'b'], 2)];

  test('it rejects about the share that was asked for, and all of a class that it has never met', () => {
    const model = modelOf(taught, { reject: 0.05 });
    expect(model.rejection).toEqual({ reject: 0.05, minConfidence: 0 });
    expect(Math.abs(shareOf('unknown', model, unseen) - 0.05)).toBeLessThan(0.02);
    expect(shareOf('unknown', model, blobVectors(200, ['c']))).toBeGreaterThan(0.95);
    expect(model.predict([0, 0, 50, 0])).toEqual({ label: 'unknown', confidence: 0, anomaly: expect.any(Number) });
  });

  test('it is off unless asked for', () => {
    const model = modelOf(taught, {});
    expect([model.rejection, model.predict([0, 0, 50, 0]).anomaly]).toEqual([undefined, undefined]);
  });

  test('ambiguous input is unknown, and the rest is right at least as often as was asked', () => {
    const model = modelOf(blobVectors(2000, OVERLAPPING), { minConfidence: 0.8 });
    const answers = blobVectors(2000, OVERLAPPING, 2).map(({ features, label }) => [
      model.predict(features).label,
      label,
    ]);
    const given = answers.filter(([said]) => said !== 'unknown');
    expect(given.length).toBeGreaterThan(300);
    expect(given.length).toBeLessThan(1600);
    expect(given.filter(([said, truth]) => said === truth).length / given.length).toBeGreaterThan(0.8);
  });

  test('the guard counts against the bytes', () => {
    const learner = learnerOf(taught);
    const maxBytes = compact(learner, { reject: 0.05 }).length - 10;
    const bytes = compact(learner, { reject: 0.05, maxBytes });
    expect(bytes.length).toBeLessThanOrEqual(maxBytes);
    expect(decodeModel(bytes).classifier.guard.radius).toBeGreaterThan(0);
  });

  test('a share beyond the examples is extrapolated', () => {
    const random = createRandom(1);
    // P(distance > d) = (d / 10⁶)⁻⁴, so one in 10,000 lies beyond 10⁷.
    const distances = Array.from({ length: 4000 }, () => 1e6 * (1 - uniform(random)) ** -0.25);
    expect(radiusFor(distances, 0.0001) ** 2 / 1e7).toBeCloseTo(1, 0);
  });

  test.each([{ reject: 5 }, { reject: 0 }, { reject: '0.1' }, { minConfidence: 80 }])('%o is refused', (budget) => {
    expect(() => modelOf(taught.slice(0, 20), budget)).toThrow('must be a share from');
  });

  test('a mixture refuses it', () => {
    const learner = learnerOf(taught.slice(0, 20), { kind: 'mixture' });
    expect(() => compact(learner, { reject: 0.05 })).toThrow('for the sparse learner alone');
  });

  test('changed settings are released, and the same ones are not', () => {
    const plain = evaluateCandidate(jobOf(taught)).release;
    const guarded = evaluateCandidate(jobOf(taught, { reject: 0.05 }, plain));
    expect(guarded.reason).toBe('the reject settings changed');
    expect(evaluateCandidate(jobOf(taught, { reject: 0.05 }, guarded.release)).release).toBeNull();
    expect(evaluateCandidate(jobOf(taught, {}, guarded.release)).release.classifier.guard).toBeUndefined();
  });
});

describe('novelty', () => {
  const healthy = blobVectors(3000, ['a']);

  test('false alarms come at about the rate that was asked for', () => {
    const model = modelOf(healthy, { reject: 0.01 });
    const rate = shareOf('unknown', model, blobVectors(10_000, ['a'], 2));
    expect(rate).toBeGreaterThan(0.005);
    expect(rate).toBeLessThan(0.02);
    expect(shareOf('unknown', model, blobVectors(200, ['b']))).toBeGreaterThan(0.99);
  });

  test('a value that never varied is watched, and a missing one raises no alarm', () => {
    const steady = healthy.map(({ features, label }) => ({ features: features.with(3, 7), label }));
    const model = modelOf(steady, { reject: 0.01 });
    const [p, q] = [2 * Math.cos(194), 2 * Math.sin(194)];
    expect([7, null, 8].map((s) => model.predict([p, q, 0, s]).label)).toEqual(['a', 'a', 'unknown']);
  });

  test('it takes 100 examples when asked for, and 1,000 when not', () => {
    expect(() => modelOf(healthy, {})).toThrow('at least two classes');
    expect(() => modelOf(healthy.slice(0, 99), { reject: 0.01 })).toThrow('needs 100 examples, and has 99');
    expect(evaluateCandidate(jobOf(healthy.slice(0, 900))).release).toBeNull();
    expect(evaluateCandidate(jobOf(healthy.slice(0, 1400))).release.classifier.guard.rejectMillionths).toBe(1000);
  });

  test.each([
    [0.5, 'fewer false alarms'],
    [1, 'no real gain'],
    [2, 'more alert to unfamiliar input'],
  ])('a release with %f times the right radius: %s', (factor, reason) => {
    const { release } = evaluateCandidate(jobOf(healthy));
    release.classifier.guard.radius = Math.round(factor * release.classifier.guard.radius);
    expect(evaluateCandidate(jobOf(healthy, {}, release)).reason).toBe(reason);
  });

  test('a simulated pump is watched on every channel, or not at all', () => {
    const pump = simulatePump(100, 0);
    const record = (...conditions) =>
      examplesBySegment(
        PUMP_SIGNAL,
        conditions.map((condition) => pump.perform(condition, 4, 1)),
      ).flat();
    const bank = featureNames(PUMP_SIGNAL);
    const learner = createLearner({ features: bank });
    for (const { values, label, ...origin } of record(...Array(30).fill('healthy')))
      learner.learn(values, label, origin);
    const whittle = (budget) => loadModel(compact(learner, { reject: 0.01, ...budget }, { signal: PUMP_SIGNAL }));

    const model = whittle({});
    const places = model.features.map(({ name }) => bank.indexOf(name));
    const said = record('outer_race', 'imbalance', 'dry_bearing').map(
      ({ values }) => model.predict(places.map((place) => values[place])).label,
    );
    expect(new Set(said)).toEqual(new Set(['unknown']));
    expect(whittle({ features: 2 }).columns).toEqual(['vibration', 'temperature']);
    expect(() => whittle({ features: 1 })).toThrow('reads every channel');
  });
});

test('smoothing is a vote, which the latest label wins on a tie', () => {
  const smoother = createSmoother(3);
  const said = [...'aabaabb'].map((label) => smoother.push({ label, confidence: 1 }));
  expect(said.map(({ label }) => label).join('')).toBe('aaaaaab');
  expect(said.at(-1).confidence).toBe(2 / 3);
  smoother.reset();
  expect([...'ab'].map((label) => smoother.push({ label, confidence: 1 }).label)).toEqual(['a', 'b']);
  expect(() => createSmoother(33)).toThrow('from 1 to 32');
});
