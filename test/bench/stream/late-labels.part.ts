import { checkTarget, printTable } from '../report.ts';
import { loadSpans, openHaptTask, percentRight } from './hapt-windows.ts';

export default async function () {
  const data = await loadSpans();
  if (!data) return;
  const [inline, late] = [await score(data, false), await score(data, true)];
  printTable(
    ['HAPT at 16 features', 'Unseen subjects, %'],
    [
      ['Labels in the frames', inline.toFixed(1)],
      ['Every label as a span, after all samples, the last first', late.toFixed(1)],
    ],
  );
  checkTarget('points between late and inline labels', Math.abs(inline - late), { atMost: 1 });
}

async function score({ training, unseen }, isLate) {
  const fold = openHaptTask();
  for (const { device, label, from, channels } of training) {
    const named = fold.task.plan.space.bank.spec.channels.map(({ name }, at) => [
      name,
      new Uint8Array(channels[at].buffer),
    ]);
    fold.send('samples', device, { t: from, channels: Object.fromEntries(named), ...(!isLate && { label }) });
    fold.wait(1000);
  }
  if (isLate)
    for (const { device, label, from, to } of training.toReversed()) fold.send('labels', device, { label, from, to });
  const percent = percentRight(await fold.release(), unseen);
  await fold.close();
  return percent;
}
