import { map, timer } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { limitRate } from '../../src/gateway/service/limit-rate.ts';
import { evaluateWhenDue, isDue } from '../../src/pipeline/release/schedule.ts';

const marbles = (scenario) => new TestScheduler((actual, expected) => expect(actual).toEqual(expected)).run(scenario);

const streaming = {
  evaluated: 1000,
  unevaluated: 10,
  urgent: false,
  sinceLearnedMs: 0,
  sinceEvaluatedMs: 6000,
  sinceReleasedMs: 6000,
};

test.for([
  ['a trickle of labels', {}, false],
  ['a trickle for five minutes', { sinceEvaluatedMs: 300_000 }, true],
  ['a tenth more data', { unevaluated: 100 }, true],
  ['a tenth more data, just evaluated', { unevaluated: 100, sinceEvaluatedMs: 4000 }, false],
  ['two quiet seconds', { sinceLearnedMs: 2000, sinceEvaluatedMs: 100 }, true],
  ['two quiet seconds, just released', { sinceLearnedMs: 2000, sinceReleasedMs: 4000 }, false],
  ['a new class, just released', { urgent: true, sinceReleasedMs: 500, sinceEvaluatedMs: 500 }, true],
  ['nothing new', { unevaluated: 0, urgent: true, sinceLearnedMs: 9000 }, false],
])('evaluating after %s', ([, lag, due]) => {
  expect(isDue({ ...streaming, ...lag }, 5000)).toBe(due);
});

test('profiles are evaluated one at a time, and each is asked again when its turn comes', () => {
  marbles(({ expectObservable }) => {
    const due = new Set(['a', 'b', 'c']);
    const evaluate = (profile) =>
      timer(250).pipe(
        map(() => {
          if (profile === 'a') due.delete('b');
          else due.clear();
          return profile;
        }),
      );
    const evaluated$ = evaluateWhenDue(['a', 'b', 'c'], (profile) => due.has(profile), evaluate);
    expectObservable(evaluated$, '2s !').toBe('350ms a 249ms c');
  });
});

test('errors are limited for each device and in total, second by second', () => {
  marbles(({ cold, expectObservable }) => {
    const limited$ = cold('aaabc 995ms ac').pipe(limitRate((device) => device, { each: 2, all: 3 }));
    expectObservable(limited$).toBe('aa-b- 995ms ac');
  });
});
