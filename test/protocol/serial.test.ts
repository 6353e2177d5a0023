import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeFrame, PIECE_BYTES_MAX, Splitter } from '../../src/protocol/serial.ts';

const split = (...parts: (string | Uint8Array)[]) => {
  const splitter = new Splitter();
  return parts.flatMap((part) => [...splitter.push(Buffer.from(part))]);
};
const chunk = (content: Uint8Array) => ({ type: 'frame', kind: 'chunk', content });
const contents = fc.uint8Array({ maxLength: 300, size: 'max' });

test('a frame is as docs/serial.md shows it', () => {
  expect(crc32(Buffer.from('430ac001', 'hex'))).toBe(0x198f4ac1);
  expect(Buffer.from(encodeFrame('chunk', [0x0a, 0xc0, 0x01])).toString('hex')).toBe('c043c12ac1e001c1e14a8f190a');
});

test('a frame may interrupt a line, and the stream may be cut anywhere', () => {
  const property = fc.property(contents, fc.nat(), (content, place) => {
    const stream = Buffer.concat([Buffer.from('25 °'), encodeFrame('chunk', content), Buffer.from('C\r\n')]);
    const cut = place % stream.length;
    expect(split(stream.subarray(0, cut), stream.subarray(cut))).toEqual([
      chunk(content),
      { type: 'line', text: '25 °C' },
    ]);
  });
  fc.assert(property, { seed: 1 });
});

test('a damaged byte costs at most its own frame', () => {
  const property = fc.property(contents, fc.nat(), fc.integer({ min: 1, max: 255 }), (content, place, change) => {
    const damaged = encodeFrame('chunk', content);
    damaged[place % damaged.length] ^= change;
    const frames = split(damaged, encodeFrame('chunk', content)).filter(({ type }) => type === 'frame');
    expect([[chunk(content)], [chunk(content), chunk(content)]]).toContainEqual(frames);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a line without end takes no more than its limit', () => {
  expect(split('1'.repeat(2 * PIECE_BYTES_MAX), '\n2\n')).toEqual([{ type: 'damaged' }, { type: 'line', text: '2' }]);
});
