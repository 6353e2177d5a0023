import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readConfigFile, resolveConfig } from '../../src/gateway/config/config.ts';
import { scratchFolder, whittle } from '../support/command.ts';
import { openGateway } from '../support/gateway.ts';

const signal = { rate: 50, window: 128, channels: ['ax', 'ay'] };
const withTask = (task, rest = {}) => ({ tasks: { har: task }, ...rest });

test('defaults are filled in', () => {
  const { tasks, ...rest } = resolveConfig({ tasks: { har: { signal }, gas: { vector: { size: 2 } } } });
  expect(rest).toMatchObject({ prefix: 'whittle', host: '127.0.0.1', allowAnonymous: false, mqtt: { port: 1883 } });
  expect(tasks[0].space.bank.spec.hop).toBe(64);
  expect(tasks[1]).toMatchObject({ space: { names: ['f1', 'f2'] }, profiles: [{ name: 'default', budget: {} }] });
});

test('events, states and holding imply format 2, and events need no window', () => {
  const [wand, steady, held] = resolveConfig({
    tasks: {
      wand: { signal: { ...signal, window: undefined }, events: true },
      steady: { vector: { size: 1 }, states: { minSeconds: 120 } },
      held: { signal: { ...signal, channels: [{ name: 'power', hold: true }] } },
    },
  }).tasks;
  expect(wand).toMatchObject({ format: 2, events: { isWindowGiven: false } });
  expect(steady).toMatchObject({ format: 2, states: { minSeconds: 120 } });
  expect(held).toMatchObject({ format: 2, space: { bank: { spec: { channels: [{ hold: { seconds: 86_400 } }] } } } });
});

test.for([
  [{ task: {} }, 'config: unknown key "task": did you mean "tasks"?'],
  [
    withTask({ signal, profiles: { watch: { maxbytes: 1 } } }),
    'tasks.har.profiles.watch: unknown key "maxbytes": did you mean "maxBytes"?',
  ],
  [
    withTask({ signal: { ...signal, channels: [{ name: 'ax', scal: 1 }] } }),
    'channels.0: unknown key "scal": did you mean "scale"?',
  ],
  [withTask({ signal: { ...signal, hop: 200 } }), 'tasks.har.signal.hop: cannot exceed the window'],
  [withTask({ signal: { ...signal, channels: ['a', 'a'] } }), 'names a channel twice'],
  [withTask({ signal, vector: { size: 3 } }), 'tasks.har: needs either "signal" or "vector"'],
  [
    withTask({ signal, profiles: { watch: { channels: ['axx'] } } }),
    'profiles.watch: the budget names "axx", which the task does not have: did you mean "ax"?',
  ],
  [withTask({ signal, learner: { rank: 0 } }), 'tasks.har.learner: rank'],
  [withTask({ signal: { ...signal, window: undefined } }), 'tasks.har.signal.window'],
  [withTask({ signal, format: 1, states: true }), '"events" and "states" need format 2'],
  [withTask({ signal, events: true, states: true }), 'and not both'],
  [withTask({ vector: { size: 1 }, events: true }), '"events" needs a "signal"'],
  [withTask({ format: 1, signal: { ...signal, channels: [{ name: 'p', hold: true }] } }), '"hold" needs format 2'],
  [{ tasks: { 'a/b': { signal } } }, 'tasks.a/b: expected 1 to 64 letters'],
])('a mistake is named: %j', ([config, message]) => {
  expect(() => resolveConfig(config)).toThrow(message);
});

test('a file that Windows saved as UTF-16 is read', async () => {
  const path = join(scratchFolder(), 'whittle.yaml');
  writeFileSync(path, '\ufeffprefix: site\r\n', 'utf16le');
  expect(await readConfigFile(path)).toEqual({ prefix: 'site' });
});

test('serve says in one line what is wrong with its file or its port', async () => {
  const folder = scratchFolder();
  const path = join(folder, 'whittle.yaml');
  const serve = (...flags) => whittle('serve', '--config', path, '--state', folder, '--http-port', '0', ...flags);
  writeFileSync(path, 'tasks:\n  a: [1\n');
  expect(await serve('--mqtt-port', '0')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^whittle: .*whittle.yaml: .* line 3.*\n$/),
  });

  writeFileSync(path, 'tasks: { a: { vector: { size: 1 } } }');
  expect((await serve('--mqtt-port', '0', '--lan-port', '0')).stderr).toContain('--lan-port needs --lan');
  const { port } = new URL((await openGateway({ a: { signal } })).addresses.mqtt);
  const stderr = `whittle: port ${port} on 127.0.0.1 is in use: free it, or pick another with --mqtt-port\n`;
  expect(await serve('--mqtt-port', port)).toEqual({ code: 1, stdout: '', stderr });
});
