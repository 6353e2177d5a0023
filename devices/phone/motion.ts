// The browser's motion events as even samples, the same on iOS and Android.
import type { PhoneChannel } from '../../src/protocol/pairing.ts';
import { createResampler, type Resampler, resample, type SampleSink } from '../../src/signal/resample.ts';

/** Events that are timed before the first sample, since what they say of their own interval differs in unit by platform. */
const TIMED_EVENTS = 8;
/** A longer pause is a hole in the signal, and is not bridged. */
const PAUSE_MAX_MS = 250;

/** Must be called from a tap. Rejects with advice for the user. */
export async function askForMotion(): Promise<void> {
  if (!isSecureContext) throw new Error('Browsers share motion only over HTTPS. Start the gateway with --lan.');
  if (!('DeviceMotionEvent' in window)) throw new Error('This browser has no motion sensors.');
  const answer = await (DeviceMotionEvent as { requestPermission?(): Promise<string> }).requestPermission?.();
  if (answer === 'denied')
    throw new Error('Motion was not allowed. Close this tab, open the page again, and allow it.');
}

/**
 * Calls `emit` with samples of these channels at this rate, timed by the wall clock. It must copy what it keeps.
 * Returns a function that stops it.
 */
export function sampleMotion(channels: PhoneChannel[], rate: number, emit: SampleSink): () => void {
  const times: number[] = [];
  let resampler: Resampler | undefined;

  function hear(event: DeviceMotionEvent): void {
    const reading = readingOf(event);
    // A computer without sensors sends one event of nulls.
    if (reading.every(Number.isNaN)) return;
    const timeMs = performance.timeOrigin + event.timeStamp;
    if (Math.abs(timeMs - (times.at(-1) ?? timeMs)) > PAUSE_MAX_MS) [times.length, resampler] = [0, undefined];
    if (times.push(timeMs) <= TIMED_EVENTS) return;
    const eventRate = (1000 * TIMED_EVENTS) / (timeMs - (times.shift() as number));
    resampler ??= createResampler(eventRate, rate, channels.length);
    resample(
      resampler,
      timeMs,
      channels.map(({ axis, factor }) => factor * reading[axis]),
      emit,
    );
  }

  addEventListener('devicemotion', hear);
  return () => removeEventListener('devicemotion', hear);
}

/** Acceleration with gravity in m/s², then rotation in deg/s, each along x, y and z. A phone on its back reads +9.8 on z. */
function readingOf({ accelerationIncludingGravity: pull, rotationRate: turn }: DeviceMotionEvent): number[] {
  const sign = isApple() ? -1 : 1;
  // Browsers give the rates about x, y and z as alpha, beta and gamma, unlike the angles of those names.
  return [
    ...[pull?.x, pull?.y, pull?.z].map((value) => sign * (value ?? Number.NaN)),
    ...[turn?.alpha, turn?.beta, turn?.gamma].map((value) => value ?? Number.NaN),
  ];
}

/** An iPad calls itself a Macintosh, and no real one has motion sensors. */
function isApple(): boolean {
  return /iPhone|iPad|iPod|Macintosh/.test(navigator.userAgent);
}

/** The system takes the lock away whenever the page is hidden. Returns a function that stops it. */
export function keepScreenAwake(): () => void {
  let lock: Promise<WakeLockSentinel | undefined> | undefined;
  const request = (): void => {
    if (!document.hidden) lock = navigator.wakeLock?.request('screen').catch(() => undefined);
  };
  request();
  document.addEventListener('visibilitychange', request);
  return () => {
    document.removeEventListener('visibilitychange', request);
    void lock?.then((held) => held?.release());
  };
}
