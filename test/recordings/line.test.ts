import { expect, test } from 'vitest';
import { readLine } from '../../src/recordings/formats/line.ts';

test.each([
  '0.5,-2,300',
  '0.5, -2, 300,\r',
  '0.5\t-2\t300\t',
  '0.5,\t-2,\t300',
  '  0.5   -2 300',
  '0,5;-2;300',
  '0.5,-2,300;',
  '0.5 | -2 | 300',
  '(0.5, -2, 300)',
  '09:00:00.040 -> 0.5,-2,300',
  '09:00:00.040 > 0.5 -2 300',
  '[2025-03-04 09:00:00.040] 0.5,-2,3e2',
])('%j is three bare numbers', (line) => {
  expect(readLine(line)).toEqual({ kind: 'sample', values: [0.5, -2, 300], names: undefined });
});

test.each([
  ['ax:0.5,ay:-2', ['ax', 'ay']],
  ['ax: 0.5\tay: -2\r', ['ax', 'ay']],
  ['>ax:0.5,ay:-2,', ['ax', 'ay']],
  ['09:00:00.040 -> ax=0.5 ay=-2', ['ax', 'ay']],
  ['X = 0.5 g  Y = -2 g', ['X', 'Y']],
  ['Accel X: 0.5, Y: -2 m/s^2', ['Accel X', 'Y']],
  ['a: 0.5 g: -2', ['a', 'g']],
])('%j is two named numbers', (line, names) => {
  expect(readLine(line)).toEqual({ kind: 'sample', values: [0.5, -2], names });
});

test('what a sensor could not measure is missing', () => {
  expect(readLine('nan,1,,ovf').values).toEqual([Number.NaN, 1, Number.NaN, Number.NaN]);
});

test.each(['', '-----', '...', 'Sensor found', 'rst:0x1 (POWERON_RESET),boot:0x13', '0.5,0.1ets Jul 29', 'Mode: idle'])(
  '%j is no sample',
  (line) => expect(readLine(line).kind).toBe('text'),
);

test('a header gives its words', () => {
  expect(readLine('09:00:00.000 -> aX, aY, aZ\r')).toEqual({ kind: 'text', words: ['aX', 'aY', 'aZ'] });
});
