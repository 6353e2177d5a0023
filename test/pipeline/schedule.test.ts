import { map, timer } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { expect, test } from 'vitest';
import { limitRate } from '../../src/gateway/service/limit-rate.ts';
import { isDue, weighWhenDue } from '../../src/pipeline/release/schedule.ts';

const marbles = (scenario) => new TestScheduler((actual, expected) => expect(actual).toEqual(expected)).run(scenario);

const streaming = {
  weighed: 1000,
  unweighed: 10,
  urgent: false,
  sinceLearnedMs: 0,
  sinceWeighedMs: 6000,
  sinceReleasedMs: 6000,
};

test.for([
  ['a trickle of labels', {}, false],
  ['a trickle for five minutes', { sinceWeighedMs: 300_000 }, true],
  ['a tenth more data', { unweighed: 100 }, true],
  ['a tenth more data, just weighed', { unweighed: 100, sinceWeighedMs: 4000 }, false],
  ['two quiet seconds', { sinceLearnedMs: 2000, sinceWeighedMs: 100 }, true],
  ['two quiet seconds, just released', { sinceLearnedMs: 2000, sinceReleasedMs: 4000 }, false],
  ['a new class, just released', { urgent: true, sinceReleasedMs: 500, sinceWeighedMs: 500 }, true],
  ['nothing new', { unweighed: 0, urgent: true, sinceLearnedMs: 9000 }, false],
])('weighing after %s', ([, lag, due]) => {
  expect(isDue({ ...streaming, ...lag }, 5000)).toBe(due);
});

test('profiles are weighed one at a time, and each is asked again when its turn comes', () => {
  marbles(({ expectObservable }) => {
    const due = new Set(['a', 'b', 'c']);
    const weigh = (profile) =>
      timer(250).pipe(
        map(() => {
          if (profile === 'a') due.delete('b');
          else due.clear();
          return profile;
        }),
      );
    const weighed$ = weighWhenDue(['a', 'b', 'c'], (profile) => due.has(profile), weigh);
    expectObservable(weighed$, '2s !').toBe('350ms a 249ms c');
  });
});

test('errors are limited for each device and in total, second by second', () => {
  marbles(({ cold, expectObservable }) => {
    const limited$ = cold('aaabc 995ms ac').pipe(limitRate((device) => device, { each: 2, all: 3 }));
    expectObservable(limited$).toBe('aa-b- 995ms ac');
  });
});
