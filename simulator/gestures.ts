// A simulated accelerometer on a wrist: gravity as the wrist turns it, short gestures, fidgets, tremor and noise. Each
// wrist has habits of its own, and each repetition departs from those in speed, strength and angle.
import { createRandom, type Random, wander } from './random.ts';
import type { Recording, Sensor } from './recording.ts';

/** In g. With the arm held out and the palm down, x points to the fingers, y to the left and z up. */
export const WRIST_SENSOR = { channels: ['ax', 'ay', 'az'], rate: 50 } satisfies Sensor;

type Vector = [number, number, number];

/** What the wrist does at one instant: its acceleration in g, and its turn about each axis in radians. */
interface Pose {
  acceleration: Vector;
  turn: Vector;
}

interface Movement {
  seconds: number;
  /** `progress` runs from 0 to 1. */
  poseAt(progress: number): Pose;
}

const TAU = 2 * Math.PI;
const NONE: Vector = [0, 0, 0];
/** Rises from 0 to 1 and falls back. */
const bell = (progress: number): number => Math.sin(Math.PI * progress) ** 2;
/** The same, but near 1 for most of the way. */
const plateau = (progress: number): number => Math.tanh(4 * Math.sin(Math.PI * progress));

const MOVEMENTS = {
  /** The hand meets a table, and rings. */
  tap: {
    seconds: 0.13,
    poseAt(progress) {
      const ring = Math.exp(-3 * progress) * Math.sin(1.5 * TAU * progress);
      return { acceleration: [0.5 * ring, 0.2 * ring, 3 * ring], turn: NONE };
    },
  },
  /** The hand is thrown to the left and back, and rolls with it. */
  flick: {
    seconds: 0.32,
    poseAt: (progress) => ({
      acceleration: [0.6 * bell(progress), 2.2 * Math.sin(Math.PI * progress) * Math.cos(TAU * progress), 0],
      turn: [0.6 * bell(progress), 0, 0],
    }),
  },
  /** Four times forth and back. */
  shake: {
    seconds: 0.75,
    poseAt(progress) {
      const swing = plateau(progress) * Math.sin(4 * TAU * progress);
      return { acceleration: [1.5 * swing, 0.3 * swing, 0.5 * swing], turn: [0, 0.12 * swing, 0] };
    },
  },
  /** Once round, as if drawn on a wall. */
  circle: {
    seconds: 1,
    poseAt(progress) {
      const size = 0.7 * plateau(progress);
      return {
        acceleration: [0, size * Math.cos(TAU * progress), size * Math.sin(TAU * progress)],
        turn: [0.15 * bell(progress), 0.1 * Math.sin(TAU * progress), 0],
      };
    },
  },
} satisfies Record<string, Movement>;

export type Gesture = keyof typeof MOVEMENTS;

export const GESTURES = Object.keys(MOVEMENTS) as Gesture[];

/** Each recording goes on where the one before ended, so they can be joined. Its spans are the true gestures. */
export interface Wrist {
  name: string;
  /** Gestures, and between them numbers, which are seconds of rest: `perform([2, 'flick', 1.5, 'tap', 2])`. */
  perform(steps: readonly (Gesture | number)[]): Recording;
  /** Starts a gesture every so many seconds, and rests for what is left of them. */
  performEvery(seconds: number, gestures: readonly Gesture[]): Recording;
}

/** Standard deviations: of the logarithms of duration and strength, and of the direction in radians about each axis. */
interface Spread {
  duration: number;
  strength: number;
  angle: number;
}

/** How wrists differ in one gesture, and how one repetition differs from the next. */
const HABIT: Spread = { duration: 0.08, strength: 0.15, angle: 0.15 };
const REPETITION: Spread = { duration: 0.1, strength: 0.15, angle: 0.12 };

const SENSOR_NOISE_G = 0.004;
const TREMOR_G = 0.005;
/** How far the resting wrist's angle wanders, in radians, and how slowly. */
const POSTURE_SPREAD = 0.1;
const POSTURE_SECONDS = 60;
const MEAN_SECONDS_BETWEEN_FIDGETS = 15;
/** The sensor averages over each sample's period, so a tap does not alias. */
const INSTANTS_PER_SAMPLE = 4;

/** The same seed and index give the same wrist, and the same calls then give the same samples. */
export function simulateWrist(seed: number, index = 0): Wrist {
  const random = createRandom(seed, index);
  const { uniform, normal } = random;
  const { rate } = WRIST_SENSOR;
  const name = `simulated-wrist${String(index + 1).padStart(2, '0')}`;
  const habits = new Map(GESTURES.map((gesture) => [gesture, vary(MOVEMENTS[gesture], HABIT, normal)]));
  const sense = createSensor(normal);
  /** What is left of a fidget, sample by sample. A gesture cuts it short. */
  let fidget: Pose[] = [];

  function repetitionOf(gesture: Gesture): Pose[] {
    fidget = [];
    return posesOf(vary(habits.get(gesture) as Movement, REPETITION, normal));
  }

  function restFor(samples: number): Pose[] {
    return Array.from({ length: Math.max(0, samples) }, () => {
      if (fidget.length === 0 && uniform() * MEAN_SECONDS_BETWEEN_FIDGETS * rate < 1)
        fidget = posesOf(drawFidget(random));
      return fidget.shift() ?? { acceleration: NONE, turn: NONE };
    });
  }

  function record(stretches: { label?: Gesture; poses: Pose[] }[]): Recording {
    const spans: Recording['spans'] = [];
    let from = 0;
    for (const { label, poses } of stretches) {
      if (label) spans.push({ label, from, to: from + poses.length });
      from += poses.length;
    }
    const samples = Float32Array.from(stretches.flatMap(({ poses }) => poses.flatMap(sense)));
    return { subject: name, sensor: WRIST_SENSOR, samples, spans };
  }

  return {
    name,
    perform: (steps) =>
      record(
        steps.map((step) =>
          typeof step === 'number'
            ? { poses: restFor(Math.round(step * rate)) }
            : { label: step, poses: repetitionOf(step) },
        ),
      ),
    performEvery: (seconds, gestures) =>
      record(
        gestures.flatMap((label) => {
          const poses = repetitionOf(label);
          return [{ label, poses }, { poses: restFor(Math.round(seconds * rate) - poses.length) }];
        }),
      ),
  };
}

function vary(movement: Movement, spread: Spread, normal: Random['normal']): Movement {
  const strength = Math.exp(spread.strength * normal());
  const angles = vectorOf(() => spread.angle * normal());
  const alter = (vector: Vector): Vector => rotate(scale(vector, strength), angles);
  return {
    seconds: movement.seconds * Math.exp(spread.duration * normal()),
    poseAt(progress) {
      const { acceleration, turn } = movement.poseAt(progress);
      return { acceleration: alter(acceleration), turn: alter(turn) };
    },
  };
}

/** A small shift of the hand in any direction, about a tenth as strong as a gesture. */
function drawFidget({ uniform, normal }: Random): Movement {
  const [push, turn] = [0.06, 0.05].map((size) => vectorOf(() => size * normal()));
  const swings = 1 + Math.floor(2 * uniform());
  return {
    seconds: 0.3 + uniform(),
    poseAt: (progress) => ({
      acceleration: scale(push, Math.sin(Math.PI * progress) * Math.sin(swings * TAU * progress)),
      turn: scale(turn, bell(progress)),
    }),
  };
}

/** One pose for each sample. */
function posesOf({ seconds, poseAt }: Movement): Pose[] {
  const length = Math.round(seconds * WRIST_SENSOR.rate);
  return Array.from({ length }, (_, sample) => {
    const instants = Array.from({ length: INSTANTS_PER_SAMPLE }, (_, instant) =>
      poseAt((sample + (instant + 0.5) / INSTANTS_PER_SAMPLE) / length),
    );
    const meanOf = (part: keyof Pose): Vector =>
      vectorOf((axis) => instants.reduce((sum, pose) => sum + pose[part][axis], 0) / INSTANTS_PER_SAMPLE);
    return { acceleration: meanOf('acceleration'), turn: meanOf('turn') };
  });
}

/** Gives the reading for a pose, one sample a call. */
function createSensor(normal: Random['normal']): (pose: Pose) => Vector {
  const { rate } = WRIST_SENSOR;
  const worn = vectorOf(() => 0.15 * normal());
  const postures = NONE.map(() => wander(POSTURE_SECONDS * rate, normal));
  const tremors = NONE.map(() => wander(0.04 * rate, normal));
  return ({ acceleration: [x, y, z], turn }) => {
    const angles = vectorOf((axis) => -(worn[axis] + POSTURE_SPREAD * postures[axis]() + turn[axis]));
    const felt = rotate([x, y, z + 1], angles);
    return vectorOf((axis) => felt[axis] + TREMOR_G * tremors[axis]() + SENSOR_NOISE_G * normal());
  };
}

function vectorOf(entry: (axis: number) => number): Vector {
  return [entry(0), entry(1), entry(2)];
}

function scale(vector: Vector, factor: number): Vector {
  return vectorOf((axis) => factor * vector[axis]);
}

/** About x, then y, then z. */
function rotate(vector: Vector, angles: Vector): Vector {
  const turned: Vector = [...vector];
  angles.forEach((angle, axis) => {
    const [first, second] = [(axis + 1) % 3, (axis + 2) % 3];
    const [a, b] = [turned[first], turned[second]];
    turned[first] = a * Math.cos(angle) - b * Math.sin(angle);
    turned[second] = a * Math.sin(angle) + b * Math.cos(angle);
  });
  return turned;
}
