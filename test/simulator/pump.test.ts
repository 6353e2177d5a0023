import { expect, test } from 'vitest';
import { type Condition, PUMP_SIGNAL, simulatePump } from '../../simulator/pump.ts';
import { scoreModel } from '../../simulator/score.ts';
import { SOURCES, simulateSegments } from '../../simulator/sources.ts';
import { loadModel } from '../../src/model/model.ts';
import { Series } from '../../src/signal/series.ts';
import { ManualClock, teachInParts } from '../support/clock.ts';
import { connectPeer, openGateway } from '../support/gateway.ts';

/** Every call finds the same pump at the same load. */
function channelOf(condition: Condition, channel: number, severity = 1): Float32Array {
  const { samples } = simulatePump(7, 0).perform(condition, 16_384 / PUMP_SIGNAL.rate, severity);
  return samples.filter((value, at) => at % 2 === channel && !Number.isNaN(value));
}

const peakOf = (power: Float64Array, from: number, to: number) =>
  power.indexOf(Math.max(...power.subarray(from, to)), from);

test('a seed repeats a pump, and another index gives another', () => {
  const run = (index: number) => simulatePump(1, index).perform('ball', 0.1).samples;
  expect(run(0)).toEqual(run(0));
  expect(run(1)).not.toEqual(run(0));
});

test.for([
  ['outer_race', 3.59],
  ['inner_race', 5.41],
  ['ball', 4.72],
] as const)('the envelope of %s peaks at %d times the shaft', ([condition, order]) => {
  const shaft = peakOf(new Series(channelOf('imbalance', 0)).power, 1, 8192);
  const impacts = peakOf(new Series(channelOf(condition, 0)).envelope.power, 3 * shaft, 6 * shaft);
  expect(Math.abs(impacts / shaft / order - 1)).toBeLessThan(0.03);
});

test('a dry bearing is hot and hardly louder, and is read once a second', () => {
  const [healthy, dry] = (['healthy', 'dry_bearing'] as const).map((condition) => ({
    temperatures: channelOf(condition, 1, 0.5),
    variance: new Series(channelOf(condition, 0, 0.5)).variance,
  }));
  expect(dry.temperatures).toHaveLength(6);
  expect(dry.temperatures[0] - healthy.temperatures[0]).toBeCloseTo(13, 0);
  expect(dry.variance / healthy.variance).toBeLessThan(1.1);
});

test('pumps teach a gateway over MQTT, and its release finds faults in others by both channels', async () => {
  const clock = new ManualClock();
  const gateway = await openGateway({ pump: { signal: PUMP_SIGNAL } }, { clock });
  const { mqtt: url } = gateway.addresses;
  const peer = await connectPeer(url, 'pump');
  const training = simulateSegments(SOURCES.pump, { seed: 7, subjects: 6, rounds: 1 });
  const examplesIn = ({ samples }) => Math.floor(samples.length / 2 / 2048) - 1;
  const learned = await teachInParts(gateway, clock, training, { url, task: 'pump', parts: 3, examplesIn });
  await peer.settled({ learned, rejected: 0 });

  const bytes = peer.raw('models/default').at(-1);
  expect(loadModel(bytes).classes).toHaveLength(6);
  expect(loadModel(bytes).columns).toEqual(['vibration', 'temperature']);
  const unseen = simulateSegments(SOURCES.pump, { seed: 7, subjects: 3, rounds: 1, first: 8 });
  expect(scoreModel(bytes, unseen).accuracy).toBeGreaterThan(0.7);
});
