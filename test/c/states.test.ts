import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { firmwareSources } from '../../src/firmware/sources.ts';
import { below, createRandom } from '../../src/learn/random.ts';
import { decodeModel, encodeModel } from '../../src/model/format.ts';
import { loadModel } from '../../src/model/model.ts';
import { advanceState, createStateMachine } from '../../src/model/states.ts';
import { run, scratchFolder } from '../support/command.ts';
import { builtOnce } from './built.ts';
import { randomModel, signalInputs } from './models.ts';

const SIGNAL = { rate: 10, window: 8, hop: 2, format: 2, channels: [{ name: 'power', hold: { seconds: 1.5 } }] };

const classifyProgram = builtOnce('classify');

function statesModel(random) {
  const model = decodeModel(randomModel(signalInputs(SIGNAL, ['power.min', 'power.max']), { format: 2, classes: 3 }));
  const draw = () => model.classes.map(() => 100 * below(random, 20));
  return encodeModel({ ...model, waits: { leaveMs: draw(), enterMs: draw() } });
}

test('C reports the changes that TypeScript does, under any waits and through silences', async (context) => {
  const program = await classifyProgram(context);
  const random = createRandom('states');
  const path = join(scratchFolder(), 'model.whittle');
  let total = 0;
  for (let trial = 0; trial < 30; trial++) {
    const bytes = statesModel(random);
    const [model, machine] = [loadModel(bytes), createStateMachine()];
    const samples = Array.from({ length: 200 }, () => [
      below(random, 9) - 4,
      ...Array(below(random, 30)).fill(Number.NaN),
    ]).flat();
    const expected = samples.flatMap((value, at) => {
      const prediction = model.push([value]);
      return (prediction && advanceState(machine, decodeModel(bytes), prediction.label, 100 * at)?.label) ?? [];
    });
    writeFileSync(path, bytes);
    const { stdout } = await run(program, [path], { input: `${samples.join('\n')}\n` });
    expect(stdout.split('\n').slice(0, -1)).toEqual(expected);
    total += expected.length;
  }
  expect(total).toBeGreaterThan(100);
});

test('an export builds states in for a model that has them', async () => {
  const sources = await firmwareSources(statesModel(createRandom(1)));
  expect(sources.get('whittle_limits.h')).toContain('#define WHITTLE_STATES 1');
});
