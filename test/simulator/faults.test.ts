import { expect, test } from 'vitest';
import { FAULTS, FaultInjector } from '../../simulator/faults/dice.ts';
import { runFaults } from '../support/faults/run.ts';
import { needsProgram } from '../support/needs.ts';

test('a seed decides the faults, and leaving some kinds out moves none of the rest', () => {
  const roll = (faults, seed) => {
    const injector = new FaultInjector(faults, seed, 0);
    return Array.from({ length: 2000 }, () => FAULTS.filter((fault) => injector.strikes(fault)));
  };
  expect(new Set(roll(FAULTS, 1).flat())).toEqual(new Set(FAULTS));
  expect(roll(['drops'], 1)).toEqual(roll(FAULTS, 1).map((struck) => struck.filter((fault) => fault === 'drops')));
  expect(roll(FAULTS, 2)).not.toEqual(roll(FAULTS, 1));
});

test.for(['the embedded broker', 'Mosquitto'])('a short run of faults on %s loses nothing', async (broker, context) => {
  const mosquitto = broker === 'Mosquitto' && needsProgram(context, 'mosquitto') ? 'SIGTERM' : undefined;
  const outcome = await runFaults({ seed: 1, kills: 2, killsPerRestart: 2, mosquitto });
  expect(outcome).toMatchObject({
    lost: 0,
    learnedTwice: 0,
    learnersThatDiffer: 0,
    recordingsThatDiffer: 0,
    damagedModels: 0,
    olderModels: 0,
    repeatedNumbers: 0,
    devicesBehind: 0,
    errors: [],
  });
  expect(Math.min(outcome.acknowledged, outcome.duplicates, outcome.reordering, outcome.releases)).toBeGreaterThan(1);
});
