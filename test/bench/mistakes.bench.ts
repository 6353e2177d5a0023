// One person's or one device's slip after a fleet has taught a task: what it costs the releases, and whether it is named.
import { loadHapt } from '../../simulator/hapt.ts';
import { BODY_SIGNAL, rowsOf } from '../../simulator/recording.ts';
import { openTask } from '../support/folded-task.ts';
import { FAULTS, misspelt, percentRightOn, SIZE, teachRuns, vectorRuns } from '../support/mistakes.ts';
import { checkTarget, findData, printTable } from './report.ts';
import { spansOf } from './stream/hapt-windows.ts';

const SEEDS = [1, 2, 3];
const FAULTY_EXAMPLES = 4000;
/** The gate has a turn after each. */
const PARTS = 2;

function simulated(seed: number) {
  const own = vectorRuns('ninth', Math.ceil(FAULTY_EXAMPLES / 48), seed);
  return {
    config: { vector: { size: SIZE }, seed },
    fleet: [0, 1, 2, 3, 4, 5, 6, 7].flatMap((at) => vectorRuns(`pump-${at}`, 5, seed)),
    clean: [8, 9, 10].flatMap((at) => vectorRuns(`pump-${at}`, 5, seed)),
    typist: vectorRuns('pump-0', 10, seed).slice(20),
    faulty: (fault) =>
      own.map((run) => ({
        ...run,
        windows: run.windows.map((window) => ({ ...window, values: fault(window.values) })),
      })),
  };
}

/** Eight wearers teach. A ninth is the faulty one, and repeats their recordings up to that many examples. */
function real(training, clean, seed: number) {
  const subjects = [...new Set(training.map(({ subject }) => subject))].slice(4 * seed - 4, 4 * seed + 5);
  const segmentsOf = (some) => training.filter(({ subject }) => some.includes(subject));
  const first = spansOf(segmentsOf(subjects.slice(0, 1)));
  const half = first.length >> 1;
  return {
    config: { signal: BODY_SIGNAL, seed },
    fleet: [...first.slice(0, half), ...spansOf(segmentsOf(subjects.slice(1, 8)))],
    clean,
    typist: first.slice(half),
    faulty(fault) {
      const spoil = (segment) => ({
        ...segment,
        subject: 'ninth',
        samples: Float32Array.from(Array.from(rowsOf(segment), (row) => [...fault(row)]).flat()),
      });
      const spans = spansOf(segmentsOf(subjects.slice(8)).map(spoil));
      return Array(Math.ceil(FAULTY_EXAMPLES / spans.flatMap(({ windows }) => windows).length))
        .fill(spans)
        .flat();
    },
  };
}

async function run({ config, fleet, clean }, slip, isNamed) {
  const fold = openTask(config);
  const scoreNext = async () => percentRightOn(await fold.release(), fold.task.plan.space, clean);
  teachRuns(fold, fleet);
  const before = await scoreNext();
  const falseWarnings = fold.status().warnings.length;
  let worst = before;
  for (let part = 0; part < PARTS; part++) {
    teachRuns(fold, slip.slice((part * slip.length) / PARTS, ((part + 1) * slip.length) / PARTS));
    worst = Math.min(worst, await scoreNext());
  }
  const named = fold.status().warnings.some(isNamed);
  await fold.close();
  return { before, lost: before - worst, named, falseWarnings };
}

export default async function () {
  const sets = { 'Simulated vectors': simulated };
  const folder = findData('hapt');
  if (folder) {
    const [training, unseen] = await Promise.all(
      ['training', 'unseen'].map((subjects) => loadHapt(folder, { subjects })),
    );
    const clean = spansOf(unseen);
    sets.HAPT = (seed) => real(training, clean, seed);
  }
  const results = [];
  for (const [data, make] of Object.entries(sets)) {
    const scenes = SEEDS.map(make);
    const slips = [
      ['20 misspelt labels', ({ typist }) => misspelt(typist), ({ code }) => code === 'similar-class'],
      ...Object.entries(FAULTS).map(([name, fault]) => [
        name,
        ({ faulty }) => faulty(fault),
        ({ device }) => device === 'ninth',
      ]),
    ];
    for (const [slip, make, isNamed] of slips) {
      const runs = [];
      for (const scene of scenes) runs.push(await run(scene, make(scene), isNamed));
      results.push({ data, slip, runs });
    }
  }
  printTable(
    ['Data', 'Slip', 'Right before, %', 'Points lost by the worst release', 'Runs that name it'],
    results.map(({ data, slip, runs }) => [
      data,
      slip,
      ...['before', 'lost'].map((key) => runs.map((each) => each[key].toFixed(1)).join(', ')),
      runs.filter(({ named }) => named).length,
    ]),
  );
  const all = results.flatMap(({ runs }) => runs);
  checkTarget('most points lost by any release', Math.max(...all.map(({ lost }) => lost)), { atMost: 1 });
  checkTarget('runs whose warnings do not name the cause', all.filter(({ named }) => !named).length, { atMost: 0 });
  checkTarget(
    'warnings before a slip',
    all.reduce((sum, { falseWarnings }) => sum + falseWarnings, 0),
    { atMost: 0 },
  );
}
