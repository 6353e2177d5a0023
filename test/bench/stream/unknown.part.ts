// Calibration, and each HAPT activity left out in turn. The settings were chosen on the 21 training subjects alone.
import { loadModel } from '../../../devices/js/index.ts';
import { loadHapt } from '../../../simulator/hapt.ts';
import { BODY_SIGNAL } from '../../../simulator/recording.ts';
import { calibrated } from '../../../src/compact/calibration.ts';
import { evaluateCandidate } from '../../../src/compact/gate.ts';
import { compact, createLearner, featureNames } from '../../../src/index.ts';
import { createHoldOut, heldExamples, trainOrHoldOut } from '../../../src/learn/hold-out.ts';
import { encodeModel, UNRELEASED } from '../../../src/model/format.ts';
import { createSmoother } from '../../../src/model/smoothing.ts';
import { calibrationError, examplesBySegment } from '../../support/unknown.ts';
import { checkTarget, findData, mean, printTable } from '../report.ts';

const REJECT = 0.05;
const SMOOTHING = 7;
const names = featureNames(BODY_SIGNAL);
const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

function measureCalibration(training, unseen) {
  const learner = createLearner({ features: names });
  const holdOut = createHoldOut({ seed: 1, windowMs: (1000 * BODY_SIGNAL.window) / BODY_SIGNAL.rate });
  for (const example of training) trainOrHoldOut(learner, holdOut, example);
  const job = { space: { names }, budget: {}, envelope: UNRELEASED, seed: 1, current: null };
  const { release, calibration } = evaluateCandidate({
    ...job,
    learner: learner.snapshot(),
    heldOut: heldExamples(holdOut),
  });
  const model = loadModel(encodeModel(release));
  const judge = (predict) => {
    const answers = unseen.flatMap((segment) => {
      const smoother = createSmoother(SMOOTHING);
      return segment.map(({ values, label }) => {
        const said = predict(values);
        return { confidence: said.confidence, right: said.label === label, voted: smoother.push(said).label === label };
      });
    });
    const [accuracy, smoothed] = ['right', 'voted'].map((key) => mean(answers.map((answer) => +answer[key])));
    return { accuracy, smoothed, error: calibrationError(answers) };
  };
  const results = {
    'A release': judge(model.predict),
    'The gateway': judge((values) => {
      const { label, confidence } = learner.predict(values);
      return { label, confidence: calibrated(calibration, confidence) };
    }),
    'The bare learner': judge((values) => learner.predict(values)),
  };
  printTable(
    ['Unseen subjects', 'Accuracy', `Smoothed over ${SMOOTHING}`, 'Calibration error'],
    Object.entries(results).map(([name, { accuracy, smoothed, error }]) => [
      name,
      percent(accuracy),
      percent(smoothed),
      error.toFixed(3),
    ]),
  );
  checkTarget('calibration error of a release', results['A release'].error, { atMost: 0.05 });
  checkTarget("calibration error of the gateway's predictions", results['The gateway'].error, { atMost: 0.05 });
}

function leaveOut(activity: string, training, unseen) {
  const learner = createLearner({ features: names });
  for (const { values, label, ...origin } of training) if (label !== activity) learner.learn(values, label, origin);
  const model = loadModel(compact(learner, { features: 16, reject: REJECT }));
  const answers = unseen.flat().map(({ values, label }) => ({ truth: label, ...model.predict(values) }));
  const known = answers.filter(({ truth }) => truth !== activity);
  const strange = answers.filter(({ truth }) => truth === activity);
  const limit = known.map(({ anomaly }) => anomaly).sort((a, b) => b - a)[Math.floor(REJECT * known.length)];
  const rejected = (some) => mean(some.map(({ label }) => +(label === 'unknown')));
  return [
    mean(strange.map(({ anomaly }) => +(anomaly > limit))),
    rejected(strange),
    rejected(known),
    mean(known.filter(({ label }) => label !== 'unknown').map(({ label, truth }) => +(label === truth))),
  ];
}

export default async function () {
  const folder = findData('hapt');
  if (!folder) return;
  const training = examplesBySegment(BODY_SIGNAL, await loadHapt(folder, { subjects: 'training' })).flat();
  const unseen = examplesBySegment(BODY_SIGNAL, await loadHapt(folder, { subjects: 'unseen' }));
  measureCalibration(training, unseen);

  const activities = [...new Set<string>(training.map(({ label }) => label))];
  const rows = activities.map((activity) => leaveOut(activity, training, unseen));
  const means = rows[0].map((_, column) => mean(rows.map((row) => row[column])));
  console.log();
  printTable(
    [
      'Left out',
      'Rejected at exactly 5% of known',
      "Rejected at the model's radius",
      'Known rejected',
      'Accuracy on the rest',
    ],
    [...rows, means].map((row, at) => [activities[at] ?? 'Mean', ...row.map(percent)]),
  );
  checkTarget('share of an unknown activity rejected at 5% of known ones', means[0], { atLeast: 0.4 });
}
