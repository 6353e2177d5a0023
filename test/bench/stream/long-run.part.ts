// After all of HAPT, one more device sends an hour of one activity: one wearer's windows of it, over and over.
import { BODY_SIGNAL } from '../../../simulator/recording.ts';
import { checkTarget, printTable } from '../report.ts';
import { loadSpans, openHaptTask, PERIOD_MS, percentRight, percentRightBy, teachSpans } from './hapt-windows.ts';

const HOP_MS = BODY_SIGNAL.hop * PERIOD_MS;
const HOUR_MS = 3_600_000;

export default async function () {
  const data = await loadSpans();
  if (!data) return;
  const runs = [];
  for (const label of ['laying', 'sitting', 'walking']) runs.push({ label, ...(await flood(label, data)) });
  const change = (before, after) => `${before.toFixed(1)} → ${after.toFixed(1)}`;
  printTable(
    ['An hour of', 'The others in the release, %', 'The others in the online learner, %'],
    runs.map(({ label, before, after }) => [
      label,
      change(before.release, after.release),
      change(before.online, after.online),
    ]),
  );
  for (const model of ['release', 'online']) {
    const lost = Math.max(...runs.map(({ before, after }) => before[model] - after[model]));
    checkTarget(`most points that the others lose (${model})`, lost, { atMost: 2 });
  }
}

async function flood(label, { training, unseen }) {
  const fold = openHaptTask();
  const others = unseen.filter((span) => span.label !== label);
  const score = async () => ({
    release: percentRight(await fold.release(), others),
    online: percentRightBy((values) => fold.task.trainer.learner.predict(values), others),
  });
  teachSpans(fold, training);
  const before = await score();
  const own = training
    .filter((span) => span.label === label && span.device === training[0].device)
    .flatMap((span) => span.windows);
  const windows = Array.from({ length: HOUR_MS / HOP_MS }, (_, at) => ({
    firstMs: at * HOP_MS,
    lastMs: at * HOP_MS + (BODY_SIGNAL.window - 1) * PERIOD_MS,
    values: own[at % own.length].values,
  }));
  teachSpans(fold, [{ device: 'tireless', label, windows }]);
  const after = await score();
  await fold.close();
  return { before, after };
}
