import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createLabelTrack, labelCovering, setLabel } from '../../src/pipeline/ingest/labels.ts';

test('a label book answers as a label for each millisecond would', () => {
  const span = fc.tuple(fc.constantFrom('a', 'b', null), fc.nat(20), fc.nat(20));
  fc.assert(
    fc.property(fc.array(span), (spans) => {
      const book = createLabelTrack(0);
      const cells = Array(20).fill(null);
      for (const [label, from, to] of spans) {
        setLabel(book, label, from, to);
        cells.fill(label, from, to);
      }
      const ranges = cells.flatMap((_, first) => cells.slice(first).map((_, extra) => [first, first + extra]));
      const agreed = ([first, last]) =>
        new Set(cells.slice(first, last + 1)).size === 1 ? (cells[first] ?? undefined) : undefined;
      expect(ranges.map((range) => labelCovering(book, ...range))).toEqual(ranges.map(agreed));
    }),
    { numRuns: 300 },
  );
});
