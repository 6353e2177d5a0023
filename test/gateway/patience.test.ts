import { expect, test, vi } from 'vitest';
import { ClientPatience } from '../../src/gateway/network/broker/patience.ts';

function watch() {
  const now = vi.spyOn(performance, 'now');
  const patience = new ClientPatience();
  return {
    patience,
    arriveAt(ms) {
      now.mockReturnValue(ms);
      patience.noteArrival();
      return patience.ms;
    },
    storeAt(ms) {
      now.mockReturnValue(ms);
      patience.noteStored();
    },
  };
}

test('an acknowledgement waits half as long as its client has paused, and a quarter of a second at most', () => {
  const { arriveAt, storeAt } = watch();
  expect(arriveAt(5000)).toBe(0);
  storeAt(5010);
  expect(arriveAt(5110)).toBe(50);
  storeAt(5160);
  expect(arriveAt(9000)).toBe(250);
});

test('a client that waits for each acknowledgement does not slow itself down', () => {
  const { arriveAt, storeAt } = watch();
  arriveAt(0);
  expect(arriveAt(1000)).toBe(250);
  storeAt(1250);
  expect(arriveAt(1250)).toBe(0);
});

test('a client that has more to say ends the wait', () => {
  const { patience, arriveAt } = watch();
  arriveAt(0);
  arriveAt(1000);
  patience.giveUp = vi.fn();
  expect(arriveAt(1100)).toBe(0);
  expect(patience.giveUp).toHaveBeenCalledOnce();
});
