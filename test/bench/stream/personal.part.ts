// Each recording of HAPT's unseen subjects in turn gives ten labelled seconds of each activity to a device of its own.
// The profile's release is never weighed again, so all of the gain is the personal prototypes'.
import { loadHapt } from '../../../simulator/hapt.ts';
import { BODY_SIGNAL, bySubject } from '../../../simulator/recording.ts';
import { scoreModel } from '../../../simulator/score.ts';
import { personalise } from '../../../src/compact/personalise.ts';
import { releaseFor } from '../../../src/fleet/releases.ts';
import { decidePersonally, wearersBehind } from '../../../src/pipeline/release/personal.ts';
import { framesOf } from '../../support/body.ts';
import { openTask } from '../../support/folded-task.ts';
import { checkTarget, findData, mean, printTable } from '../report.ts';

const SEEDS = [1, 2, 3];
const LESSON_VALUES = 10 * BODY_SIGNAL.rate * BODY_SIGNAL.channels.length;

export default async function () {
  const folder = findData('hapt');
  if (!folder) return;
  const training = framesOf(await loadHapt(folder, { subjects: 'training' }));
  const wearers = bySubject(await loadHapt(folder, { subjects: 'unseen' }));
  const trials = [];
  for (const seed of SEEDS) {
    const folded = openTask({ signal: BODY_SIGNAL, seed, profiles: { default: { features: 16, personal: true } } });
    for (const { device, frame } of training) folded.send('samples', device, frame);
    const base = await folded.release();
    for (const segments of wearers) {
      // A segment is a view of its whole recording.
      for (const buffer of new Set(segments.map(({ samples }) => samples.buffer))) {
        const { lesson, rest } = split(segments.filter(({ samples }) => samples.buffer === buffer));
        if (rest.length === 0) continue;
        const others = segments.filter(({ samples }) => samples.buffer !== buffer);
        const own = await teach(folded, `device${trials.length}`, lesson);
        const points = (bytes, exam) => 100 * scoreModel(bytes, exam).accuracy;
        const before = points(base, rest);
        const elsewhere = points(own, others) - points(base, others);
        const released = Number(own !== base);
        trials.push({
          seed,
          subject: segments[0].subject,
          before,
          gain: points(own, rest) - before,
          elsewhere,
          released,
          bytes: own.length - base.length,
        });
      }
    }
    await folded.close();
  }

  const average = (group) =>
    Object.fromEntries(
      ['before', 'gain', 'elsewhere', 'released'].map((key) => [key, mean(group.map((trial) => trial[key]))]),
    );
  const rows = wearers
    .map(([{ subject }]) => ({ subject, ...average(trials.filter((trial) => trial.subject === subject)) }))
    .sort((a, b) => a.before - b.before);
  const all = { subject: 'mean', ...average(rows) };
  printTable(
    ['Wearer', 'Before', 'Gain on the rest', 'Gain on other recordings', 'Share released'],
    [...rows, all].map(({ subject, before, gain, elsewhere, released }) => [
      subject,
      before.toFixed(1),
      gain.toFixed(1),
      elsewhere.toFixed(1),
      released.toFixed(2),
    ]),
  );
  console.log(`A personal release is at most ${Math.max(...trials.map(({ bytes }) => bytes))} bytes larger.`);
  checkTarget('mean gain on the rest of the recording, in points', all.gain, { atLeast: 2 });
  checkTarget('gain of the worst-served wearer, in points', rows[0].gain, { atLeast: 10 });
}

/** The first ten seconds of each activity, and everything after them. No sample is in both. */
function split(segments) {
  const taken = new Map<string, number>();
  const parts = segments.map((segment) => {
    const length = Math.min(segment.samples.length, LESSON_VALUES - (taken.get(segment.label) ?? 0));
    taken.set(segment.label, (taken.get(segment.label) ?? 0) + length);
    return [segment.samples.subarray(0, length), segment.samples.subarray(length)].map((samples) => ({
      ...segment,
      samples,
    }));
  });
  const [lesson, rest] = [0, 1].map((side) =>
    parts.map((part) => part[side]).filter(({ samples }) => samples.length > 0),
  );
  return { lesson, rest };
}

async function teach({ task, send, append }, device: string, lesson) {
  send('up/hello', device, { personal: true });
  for (const { frame } of framesOf(lesson)) send('samples', device, frame);
  for (const wearer of wearersBehind(task.manager))
    append(await decidePersonally(task.manager, wearer, async (job) => personalise(job)));
  return releaseFor(task.releases, task.devices.get(device)).bytes;
}
