// The demo's schedule: two devices start sending labels, the others join one by one, and one class is labelled late.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fleet } from '../../../simulator/fleet.ts';
import type { Segment } from '../../../simulator/recording.ts';
import type { Scenario } from './scenario.ts';
import type { DemoState } from './state.ts';

const LATE_CLASS_MS = 7000;
const FIRST_SUBJECTS = 2;
const JOIN_INTERVAL_MS = 1500;

/** Runs until `signal` aborts it. */
export async function runScenario(
  scenario: Scenario,
  fleet: Fleet,
  state: DemoState,
  signal: AbortSignal,
): Promise<void> {
  const { lateClass, speeds, source } = scenario;
  let withheld: string | undefined = lateClass;

  async function introduceLateClass(): Promise<void> {
    await sleep(LATE_CLASS_MS, undefined, { signal });
    withheld = undefined;
    state.note(`${source.subjects} start to label a new class: ${lateClass}`);
  }

  function* withoutLateClass(segments: Iterable<Segment>): Generator<Segment> {
    for (const segment of segments) if (segment.label !== withheld) yield segment;
  }

  async function sendLabelled(segments: Iterable<Segment>, index: number): Promise<void> {
    await sleep(Math.max(0, index + 1 - FIRST_SUBJECTS) * JOIN_INTERVAL_MS, undefined, { signal });
    await fleet.play(withoutLateClass(segments), { speed: speeds.trainingSubjects });
  }

  async function sendAllLabelled(): Promise<void> {
    await Promise.all(scenario.trainingSubjects.map(sendLabelled));
    state.note(`every labelled example is sent, and the ${source.subjects} stream on without labels`);
    await Promise.all(
      scenario.trainingSubjects.map((own) => fleet.play(endlessly(own), { speed: 1, sends: 'unlabelled' })),
    );
  }

  setMaxListeners(scenario.trainingSubjects.length + 1, signal);
  state.setTestSegments(scenario.testSubjects.flat());
  await Promise.all([
    introduceLateClass(),
    sendAllLabelled(),
    ...scenario.testSubjects.map((own) => fleet.play(endlessly(own), { speed: speeds.testSubjects, sends: 'nothing' })),
  ]);
}

function* endlessly(segments: Iterable<Segment>): Generator<Segment> {
  for (;;) yield* segments;
}
