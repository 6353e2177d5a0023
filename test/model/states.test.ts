import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decodeModel, encodeModel } from '../../src/model/format.ts';
import { advanceState, createStateMachine, interrupt } from '../../src/model/states.ts';
import { bytesOfWaits } from '../../src/model/states-format.ts';

const model = { classes: ['w', 's', 'd'], waits: { leaveMs: [8000, 2000, 2000], enterMs: [2000, 2000, 8000] } };

/** One letter a second, with "|" for a gap. Gives each change as "label since→published". */
function changesIn(predictions: string, under = model) {
  const machine = createStateMachine();
  return [...predictions].flatMap((label, second) => {
    const change = label === '|' ? interrupt(machine) : advanceState(machine, under, label, 1000 * second);
    return change ? [`${change.label} ${change.t / 1000}→${second}`] : [];
  });
}

test.each([
  ['a pause is no change', 'wwwdddddddwww', ['w 0→2']],
  ['a longer one is', 'wwwddddddddd', ['w 0→2', 'd 3→11']],
  ['a state without pauses is left sooner', 'sssddd', ['s 0→2', 'd 3→5']],
  ['a class that no pause looks like is entered sooner', 'wwwsss', ['w 0→2', 's 3→5']],
  ['a stray answer costs four', 'wwwdddddsddddddd', ['w 0→2', 'd 3→15']],
  ['flicker never lasts', 'wwwdwdwdwdwdwdwdwdwdwdwdw', ['w 0→2']],
  ['a gap starts the wait again', 'wwwdddddd|dddddd', ['w 0→2']],
  ['unknown waits as long as the state pauses', 'www?????????', ['w 0→2', '? 3→11']],
])('%s', (_, predictions, changes) => expect(changesIn(predictions)).toEqual(changes));

test('without a wait, every answer is the state', () => {
  const waits = { leaveMs: [0, 0, 0], enterMs: [0, 0, 0] };
  expect(changesIn('wsdd', { ...model, waits })).toEqual(['w 0→0', 's 1→1', 'd 2→2']);
});

test('waits and holding travel in a model', () => {
  const plain = decodeModel(readFileSync('test/fixtures/format-2/signal-guarded.model'));
  plain.inputs.bank.spec.channels[0].hold = { seconds: 90.5 };
  const waitsMs = plain.classes.map((_, at) => 1000 * at);
  const steady = { ...plain, waits: { leaveMs: waitsMs, enterMs: waitsMs.toReversed() } };
  expect(decodeModel(encodeModel(steady))).toEqual(steady);
  expect(encodeModel(steady).length).toBeLessThanOrEqual(encodeModel(plain).length + bytesOfWaits(waitsMs.length));
  const tooLong = { leaveMs: waitsMs, enterMs: waitsMs.map(() => 1e9) };
  expect(() => decodeModel(encodeModel({ ...plain, waits: tooLong }))).toThrow('bad waits');
});
