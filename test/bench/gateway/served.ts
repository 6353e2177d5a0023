// The built `whittle serve` in a process of its own, and what Linux says about it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const COMMAND = fileURLToPath(new URL('../../../dist/src/cli/main.js', import.meta.url));
const TICK_MS = 10;
const SECTOR_BYTES = 512;
const SAMPLING_MS = 200;

export async function serve(config: object, nodeFlags: string[]) {
  const folder = mkdtempSync(join(tmpdir(), 'whittle-bench-'));
  writeFileSync(join(folder, 'whittle.yaml'), JSON.stringify({ mqtt: { port: 0 }, http: { port: 0 }, ...config }));
  const child = spawn(process.execPath, [...nodeFlags, COMMAND, 'serve'], { cwd: folder, stdio: [0, 1, 'pipe'] });
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const url = await new Promise<string>((resolve, reject) => {
    exited.then(() => reject(new Error('the gateway did not start')));
    createInterface(child.stderr).on('line', (line) => {
      if (line.includes('"msg":"ready"')) resolve(JSON.parse(line).mqtt);
      else if (!line.includes('"level":"info"')) console.error(line);
    });
  });
  const read = (file) => readFileSync(`/proc/${child.pid}/${file}`, 'utf8');
  function cpuMsIn(file) {
    const fields = read(file).split(') ')[1].split(' ');
    return TICK_MS * (Number(fields[11]) + Number(fields[12]));
  }
  /** In megabytes. `own` leaves out mapped files, such as Node and the database, which the system can take back. */
  function memory() {
    const status = read('status');
    const [resident, own] = ['VmRSS', 'RssAnon'].map((key) => Number(status.split(`${key}:`)[1].split('kB')[0]) / 1024);
    return { resident, own };
  }

  return {
    url,
    /** Of all threads, of the main one, and of the busiest other one, which is the compactor's if that runs. */
    cpuMs() {
      const [main, ...others] = readdirSync(`/proc/${child.pid}/task`).map((id) => cpuMsIn(`task/${id}/stat`));
      return { all: cpuMsIn('stat'), main, worker: Math.max(...others) };
    },
    /** How long the main thread has been ready with no core to run on. */
    waitedMs: () => Number(read('schedstat').split(' ')[1]) / 1e6,
    /** Whether it has written anything shows here. How much does not, since Linux counts whole runs of cached pages. */
    dirtiedBytes: () => Number(/^write_bytes: (\d+)/m.exec(read('io'))[1]),
    /** To the disk of its state folder, by anyone, with the file system's journal. */
    writtenBytes() {
      const { dev } = statSync(folder);
      const stat = `/sys/dev/block/${(dev >> 8) & 0xfff}:${(dev & 0xff) | ((dev >> 12) & 0xfff00)}/stat`;
      return existsSync(stat) ? SECTOR_BYTES * Number(readFileSync(stat, 'utf8').trim().split(/\s+/)[6]) : Number.NaN;
    },
    memory,
    /** The most memory that it has had while something was going on, and what that gave. */
    async peakDuring(work: Promise<unknown>) {
      const samples = [];
      const sampling = setInterval(() => samples.push(memory()), SAMPLING_MS);
      const result = await work.finally(() => clearInterval(sampling));
      const [resident, own] = ['resident', 'own'].map((kind) => Math.max(...samples.map((sample) => sample[kind])));
      return { result, resident, own };
    },
    async close() {
      child.kill();
      await exited;
      process.off('exit', kill);
      rmSync(folder, { recursive: true });
    },
  };
}
