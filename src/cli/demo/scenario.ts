import { randomLcg } from 'd3-random';
import { loadHapt } from '../../../simulator/hapt.ts';
import { bySubject, type Segment } from '../../../simulator/recording.ts';
import { SOURCES, type Source, type SourceName, simulateSubjects } from '../../../simulator/sources.ts';

/** The demo's settings for one source. */
interface ScenarioSettings {
  title: string;
  /** Nobody labels this class at first. */
  lateClass: string;
  /** Seconds of samples in each second. Test subjects are fast enough to show every release all that they do. */
  speeds: { trainingSubjects: number; testSubjects: number };
  rounds: { trainingSubjects: number; testSubjects: number };
}

/** The demo's wearers or pumps, each as their segments. */
export interface Scenario extends ScenarioSettings {
  source: Source;
  /** They label what they do. */
  trainingSubjects: Iterable<Segment>[];
  /** They never send a sample or a label, and their devices measure the releases. */
  testSubjects: Segment[][];
}

const TRAINING_SUBJECTS = 16;
const TEST_SUBJECTS = 12;

// A second of a pump holds ten times the values of a second of a wearer.
const SETTINGS: Record<SourceName, ScenarioSettings> = {
  body: {
    title: 'simulated body motion',
    lateClass: 'walking_downstairs',
    speeds: { trainingSubjects: 30, testSubjects: 72 },
    rounds: { trainingSubjects: 4, testSubjects: 3 },
  },
  pump: {
    title: 'simulated pumps',
    lateClass: 'dry_bearing',
    speeds: { trainingSubjects: 12, testSubjects: 10 },
    rounds: { trainingSubjects: 3, testSubjects: 1 },
  },
};

/** Training segments are simulated as they come up, so that the demo starts sooner. Test segments are played many times. */
export function simulatedScenario(name: SourceName, seed: number): Scenario {
  const [source, settings] = [SOURCES[name], SETTINGS[name]];
  const { rounds } = settings;
  const testSubjects = simulateSubjects(source, {
    seed,
    subjects: TEST_SUBJECTS,
    rounds: rounds.testSubjects,
    first: TRAINING_SUBJECTS,
  });
  return {
    ...settings,
    source,
    trainingSubjects: simulateSubjects(source, { seed, subjects: TRAINING_SUBJECTS, rounds: rounds.trainingSubjects }),
    testSubjects: testSubjects.map((segments) => [...segments]),
  };
}

/** Every subject followed the same protocol. Shuffled, they do not all sit down at the same moment. */
export async function haptScenario(folder: string, seed: number): Promise<Scenario> {
  const random = randomLcg(seed);
  const shuffled = (segments: Segment[]): Segment[] =>
    segments
      .map((segment) => ({ segment, rank: random() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ segment }) => segment);
  return {
    ...SETTINGS.body,
    title: 'the HAPT recordings',
    source: SOURCES.body,
    trainingSubjects: bySubject(await loadHapt(folder, { subjects: 'training' })).map(shuffled),
    testSubjects: bySubject(await loadHapt(folder, { subjects: 'unseen' })).map(shuffled),
  };
}
