// Simulated gestures on the six channels of the built-in task.
import { GESTURE_SIGNAL, gestureFrames } from './gestures.ts';

export const MOTION_CHANNELS = ['ax', 'ay', 'az', 'gx', 'gy', 'gz'];
export const MOTION_SIGNAL = { ...GESTURE_SIGNAL, channels: MOTION_CHANNELS };
export const GESTURES = ['wave', 'shake', 'tap'] as const;
export const WINDOWS_PER_RUN = 6;

/** Ten seconds of samples. Each `take` has other noise and another phase. */
export function motionRows(gesture: (typeof GESTURES)[number], take = 0): number[][] {
  return gestureFrames(gesture, { fromSecond: 101 * take }).flatMap(({ channels: { ax, ay, az } }) =>
    ax.map((x, at) => [x, ay[at], 1 + az[at], ay[at] - az[at], az[at] - x, x - ay[at]]),
  );
}

/** Sends a run of each gesture with its label, from a device that never says hello. */
export async function teachMotion(peer): Promise<{ learned: number }> {
  for (const [run, label] of GESTURES.entries()) {
    const rows = motionRows(label);
    const channels = Object.fromEntries(MOTION_CHANNELS.map((name, at) => [name, rows.map((row) => row[at])]));
    await peer.send('samples/teacher', { t: 100_000 * run, rate: MOTION_SIGNAL.rate, channels, label });
  }
  return { learned: GESTURES.length * WINDOWS_PER_RUN };
}
