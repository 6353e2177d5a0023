// The Arduino examples, and an emulated Mega 2560 to run them on. The other end is devices/c/simavr/board.c.
import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { onTestFinished, type TestContext } from 'vitest';
import { C_ROOT, runOrThrow } from '../support/c.ts';
import { needsProgram } from '../support/needs.ts';

/** `delay` calls this as it waits. An emulator passes quickly over the time in which the chip sleeps. */
const SLEEP_IN_DELAYS = '#include <avr/sleep.h>\nvoid yield() { sleep_mode(); }\n';

export function sketchWithKey(example: string, key = ''): string {
  const sketch = readFileSync(join(C_ROOT, 'examples', example, `${example}.ino`), 'utf8');
  return sketch.replace(/PUBLIC_KEY\[\] = ".*"/, `PUBLIC_KEY[] = "${key}"`);
}

/** As the Arduino IDE does it, with devices/c as a library. Gives the image, and what the builder says of its size. */
export async function buildSketch(
  context: TestContext,
  folder: string,
  example: string,
  { key = '', board = 'mega:cpu=atmega2560' } = {},
) {
  const builder = needsProgram(context, 'arduino-builder');
  const [sketch, libraries, built] = [example, 'libraries', 'built'].map((name) => join(folder, name));
  for (const path of [sketch, libraries, built]) mkdirSync(path);
  writeFileSync(join(sketch, `${example}.ino`), sketchWithKey(example, key) + SLEEP_IN_DELAYS);
  symlinkSync(C_ROOT, join(libraries, 'Whittle'));
  symlinkSync(join(C_ROOT, 'simavr/Crypto'), join(libraries, 'Crypto'));
  const report = await runOrThrow(builder, [
    ...['-compile', '-fqbn', `arduino:avr:${board}`, '-libraries', libraries, '-build-path', built],
    ...['-hardware', '/usr/share/arduino/hardware', '-hardware', '/usr/share/arduino-builder', '-tools', '/usr/bin'],
    ...['-prefs', 'compiler.c.extra_flags=-DWHITTLE_INTEGER=1'],
    // Debian's Arduino core uses a macro that its own compiler leaves undefined in C++.
    ...['-prefs', 'compiler.cpp.extra_flags=-DWHITTLE_INTEGER=1 -DDECIMAL_DIG=__DECIMAL_DIG__'],
    join(sketch, `${example}.ino`),
  ]);
  return { image: join(built, `${example}.ino.elf`), report };
}

/** The board's time passes only while it is moved. */
export function startBoard(emulator: string, image: string) {
  const child = spawn(emulator, [image], { stdio: ['pipe', 'pipe', 'inherit', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const motion = child.stdio[3] as Duplex;
  for (const stream of [child.stdin, motion]) stream.on('error', () => {});
  const taken = motion[Symbol.asyncIterator]();
  return {
    uart: { input: child.stdin, output: child.stdout },
    /** Resolves when the sensor has measured all of these samples, each of six values. */
    async move(samples: Float32Array) {
      motion.write(Buffer.from(samples.buffer, samples.byteOffset, samples.byteLength));
      for (let left = samples.length / 6; left > 0; ) left -= (await taken.next()).value.length;
    },
  };
}
