import { sum } from 'd3-array';
import type { DataFile } from './files.ts';

/** The same files, and how far into them reading has got, as a share of their bytes. */
export function watchReading(files: readonly DataFile[]): { files: DataFile[]; shareRead(): number } {
  const total = sum(files, ({ size }) => size);
  let read = 0;
  const watched = files.map((file) => {
    // A file's start is read several times, and counts once.
    let furthest = 0;
    async function* bytes(): AsyncGenerator<Buffer> {
      let position = 0;
      for await (const chunk of file.bytes()) {
        position += chunk.length;
        read += Math.max(0, position - furthest);
        furthest = Math.max(furthest, position);
        yield chunk;
      }
    }
    return { ...file, bytes };
  });
  return { files: watched, shareRead: () => (total > 0 ? Math.min(1, read / total) : 1) };
}
