import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pairs } from 'd3-array';
import { expect, test } from 'vitest';
import { BODY_SIGNAL } from '../../simulator/recording.ts';
import { parseMessage, readPayload } from '../../src/protocol/parse.ts';
import { readMessage, Splitter } from '../../src/protocol/serial.ts';
import { parseInbound } from '../../src/protocol/topics.ts';
import { C_ROOT, runOrThrow } from '../support/c.ts';
import { scratchFolder } from '../support/command.ts';
import { needsProgram, ROOT } from '../support/needs.ts';
import { HAPT_SPEC } from './hapt.ts';
import { chunkOf, releaseOf, signer } from './puppet.ts';
import { hex, readPacket } from './script.ts';
import { sketchWithKey } from './sketches.ts';

const read = (...path: string[]): string => readFileSync(join(...path), 'utf8');

const PROJECT = `
cmake_minimum_required(VERSION 3.13)
project(sketch C CXX)
set(WHITTLE_FEATURES_MAX 8)
set(WHITTLE_MIXTURES ON)
add_subdirectory("${C_ROOT}" whittle)
add_executable(sketch sketch.cpp "${C_ROOT}/test/arduino/main.cpp")
set_target_properties(sketch PROPERTIES CXX_STANDARD 11)
target_compile_options(sketch PRIVATE -Wall -Wextra -Werror)
target_include_directories(sketch PRIVATE "${C_ROOT}/test/arduino")
target_link_libraries(sketch PRIVATE whittle::whittle sodium)
`;

/** Builds an example through CMake, against stand-ins for Arduino's libraries. */
async function buildOnHost(context, example: string, ...settings: string[]) {
  const cmake = needsProgram(context, 'cmake');
  needsProgram(context, 'c++');
  const cwd = scratchFolder();
  const check = 'static_assert(WHITTLE_FEATURES_MAX == 8 && WHITTLE_MIXTURES, "the settings are passed on");';
  writeFileSync(join(cwd, 'sketch.cpp'), `${sketchWithKey(example, hex(signer.publicKey))}\n${check}\n`);
  writeFileSync(join(cwd, 'CMakeLists.txt'), PROJECT);
  await runOrThrow(cmake, ['-B', 'build', ...settings], { cwd });
  await runOrThrow(cmake, ['--build', 'build'], { cwd });
  return { cwd, run: () => execFileSync(join(cwd, 'build/sketch'), { cwd }) };
}

const understand = (prefix: string, { topic, payload }) =>
  parseMessage(parseInbound(prefix, topic).route, readPayload(payload), HAPT_SPEC);

test('the ESP32 sketch streams and takes a release, and after a restart predicts every window with no gateway', async (context) => {
  const { cwd, run } = await buildOnHost(context, 'esp32', '-DWHITTLE_INTEGER=ON');
  const linesOf = (output: Buffer, start: string) =>
    String(output)
      .split('\n')
      .filter((line) => line.startsWith(start));
  const release = releaseOf(4, { task: 'har', signal: HAPT_SPEC, classes: 2 });
  writeFileSync(join(cwd, 'broker'), chunkOf(4, release, 0, release.length));

  const [hello, before, after, ...frames] = linesOf(run(), 'sent').map((line) =>
    understand('whittle', readPacket(line)),
  );
  expect([hello.body, before.body, after.body]).toMatchObject([{ maxPacket: 512 }, { running: null }, { running: 4 }]);
  expect(frames.length).toBe(50);
  for (const [at, { t, channels, ...frame }] of frames.entries()) {
    expect(frame).toMatchObject({ label: 'shaking', rate: 50, length: 20 });
    expect(Math.abs(t - frames[0].t - 400 * at)).toBeLessThanOrEqual(3);
    expect(channels.map((values) => values[0])).toEqual([0, 0, 1, 0, 0, 0]);
  }

  rmSync(join(cwd, 'broker'));
  const offline = run();
  const timesMs = linesOf(offline, 'printed').map((line) => Number(/^printed (\d+) class \d$/.exec(line)[1]));
  expect(linesOf(offline, 'sent')).toEqual([]);
  expect(timesMs.length).toBe(14);
  for (const stepMs of pairs(timesMs, (a, b) => b - a))
    expect(Math.abs(stepMs - 20 * BODY_SIGNAL.hop)).toBeLessThanOrEqual(3);
});

test("the Nano 33 BLE's sketch greets until it is answered, and streams at the task's rate and in its units", async (context) => {
  const { run } = await buildOnHost(context, 'nano33ble_serial');
  const messages = [...new Splitter().push(run())].map(({ content }) => understand('w', readMessage(content)));
  const frames = messages.filter(({ channels }) => channels);
  expect(messages.filter(({ body }) => body?.maxPacket === 384).length).toBe(20);
  expect(frames.reduce((sum, { length }) => sum + length, 0)).toBe(990);
  expect(frames.at(-1).channels.map((values) => values[0])).toEqual([0, 0, 1, 0, 0, Math.fround(Math.PI / 2)]);
});

test("the library's metadata carries the package's version", () => {
  const { version } = JSON.parse(read(ROOT, 'package.json'));
  expect(JSON.parse(read(C_ROOT, 'library.json')).version).toBe(version);
  expect(read(C_ROOT, 'library.properties')).toContain(`\nversion=${version}\n`);
  expect(read(C_ROOT, '../python/pyproject.toml')).toContain(`\nversion = "${version}"\n`);
  expect(read(C_ROOT, 'CMakeLists.txt')).toContain(`project(whittle VERSION ${version} `);
});
