// Ten million windows and a hundred thousand passing device names, over MQTT to a gateway in its own process.
// The signal is simulated, and has one channel and a window of 8 samples so that the run takes minutes.
// --windows=N gives the steady devices that many in place of ten million, among as many names.
import { parseArgs } from 'node:util';
import { encode } from '../../src/protocol/encoding.ts';
import { publishAll } from '../support/publish.ts';
import { startRig } from './limits/rig.ts';
import { checkTarget, printTable } from './report.ts';

const SIGNAL = { rate: 100, window: 8, hop: 4, channels: ['x'] };
const STEPS = 10;
/** In each step, every frame of a steady device is followed by one from a name that is never heard again. */
const FRAMES_PER_STEP = 10_000;
const STEADY_DEVICES = 50;
const LABELLED_DEVICES = 1;
const CLASSES = { slow: 0.4, fast: 1.1, shrill: 2.3 };

function frameOf(seq, length, name, isLabelled) {
  const wave = (_, at) => Math.sin(CLASSES[name] * (seq * length + at)) + 0.2 * Math.sin((seq + at) ** 2);
  const x = new Uint8Array(Float32Array.from({ length }, wave).buffer);
  const t = (seq * length * 1000) / SIGNAL.rate;
  return encode({ seq, t, channels: { x }, label: isLabelled ? name : null }, 'msgpack');
}

function* messagesOf(step, windowsPerFrame) {
  const names = Object.keys(CLASSES);
  for (let index = step * FRAMES_PER_STEP; index < (step + 1) * FRAMES_PER_STEP; index++) {
    const [device, seq] = [index % STEADY_DEVICES, Math.floor(index / STEADY_DEVICES)];
    const name = names[(device + (seq >> 2)) % names.length];
    yield [
      `whittle/t/samples/steady-${device}`,
      frameOf(seq, windowsPerFrame * SIGNAL.hop, name, device < LABELLED_DEVICES),
    ];
    yield [`whittle/t/samples/passing-${index}`, frameOf(0, 2 * SIGNAL.window, name, index % 10 === 0)];
    if (index % 4 === 0) yield [`whittle/t/up/passing-${index}/hello`, '{}'];
  }
}

export default async function () {
  const { values } = parseArgs({ options: { windows: { type: 'string' } }, strict: false });
  const windows = Number(values.windows ?? 10_000_000);
  const rig = await startRig({
    tasks: { t: { signal: SIGNAL, unlabelled: { megabytes: 4 }, recordings: { megabytes: 1 } } },
  });
  const startMs = performance.now();
  const rows = [];
  for (let step = 0; step < STEPS; step++) {
    await publishAll(rig.client, messagesOf(step, Math.ceil(windows / STEPS / FRAMES_PER_STEP)));
    await rig.status(({ accepted }) => accepted === 2 * (step + 1) * FRAMES_PER_STEP);
    const seconds = Math.round((performance.now() - startMs) / 1000);
    rows.push({ names: (step + 1) * FRAMES_PER_STEP, ...(await rig.measure()), seconds });
    console.error(JSON.stringify(rows.at(-1)));
  }
  const status = await rig.status();
  await rig.close();

  printTable(
    ['Passing names', 'Windows', 'Live MB', 'Resident MB', 'Disk MB', 'Seconds'],
    rows.map((row) => [row.names, row.predictions, row.live, row.resident, row.disk, row.seconds]),
  );
  checkTarget('windows', rows.at(-1).predictions, { atLeast: windows });
  checkTarget('messages shed, refused or missing', status.shed + status.rejected + status.gaps, { atMost: 0 });
  checkTarget('MB of labelled recordings', status.recordings.labelledBytes / 2 ** 20, { atMost: 1 });
  checkTarget('MB of them that gave way', status.recordings.droppedBytes / 2 ** 20, { atLeast: 1 });
  checkTarget('MB of unlabelled recordings', status.recordings.unlabelledBytes / 2 ** 20, { atMost: 4 });
  for (const size of ['live', 'resident', 'disk']) {
    const highest = (some) => Math.max(...some.map((row) => row[size]));
    const growth = highest(rows.slice(STEPS / 2)) / highest(rows.slice(0, STEPS / 2));
    checkTarget(`${size}: highest of the second half over that of the first`, growth, { atMost: 1.1 });
  }
}
