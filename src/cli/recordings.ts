// `whittle recordings`: what a task keeps, from its gateway or, when none is running, from its state folder.
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Command } from 'commander';
import { sum } from 'd3-array';
import { counted } from '../charts/numbers.ts';
import { RECORDING_VIEWS, type RecordingFilter } from '../pipeline/ingest/recordings/views.ts';
import type { RecordingPage, RecordingReport, SamplePage, Stretch } from '../protocol/recordings.ts';
import { exportFiles } from '../recordings/write.ts';
import { checkCommand } from './check.ts';
import { type RemoteOperator, reachIfRunning, type TaskFlags, taskCommand } from './operator.ts';
import { saveNewFiles, writeLines } from './output.ts';
import { layOut } from './table.ts';

interface RecordingFlags extends TaskFlags, RecordingFilter {
  json?: boolean;
  out: string;
}

interface RecordingSource {
  recordings: RecordingReport[];
  read(stretch: Stretch): Promise<SamplePage | undefined>;
}

const PAGE_LENGTH = 1000;

function withFilter(command: Command): Command {
  return command
    .option('--device <name>', 'only those of this device')
    .option('--label <class>', 'only those of this class')
    .option('--unlabelled', 'unlabelled ones too');
}

export const recordingsCommand: Command = new Command('recordings')
  .description('check what would be read from files, or list or export the samples that a task keeps')
  .addCommand(checkCommand)
  .addCommand(
    withFilter(taskCommand('list', 'list the recordings, the newest last'))
      .option('--json', 'print them as JSON')
      .action((flags: RecordingFlags) => withSource(flags, (source) => list(source, flags))),
  )
  .addCommand(
    withFilter(taskCommand('export', 'write the recordings as CSV files, which "whittle train" reads'))
      .option('--out <folder>', 'where the files go', 'recordings')
      .action((flags: RecordingFlags) => withSource(flags, (source) => exportTo(flags.out, source))),
  );

function list({ recordings }: RecordingSource, { json }: RecordingFlags): Promise<void> {
  const inOrder = recordings.toSorted((a, b) => a.atMs - b.atMs);
  if (json) return writeLines([JSON.stringify(inOrder, null, 2)]);
  const rows = inOrder.map(({ device, label, atMs, fromMs, toMs, windows }) => ({
    name: device,
    figures: [
      new Date(atMs).toISOString().replace(/\.\d+/, ''),
      `${Math.floor(fromMs)}`,
      `${Math.ceil(toMs)}`,
      ((toMs - fromMs) / 1000).toFixed(1),
      `${windows}`,
    ],
    remark: label ?? '(no label)',
  }));
  const table = layOut({ headings: ['Device', 'Began', 'From', 'To', 'Seconds', 'Windows'], rows });
  return writeLines([...table, `${describe(recordings)}.`]);
}

async function exportTo(folder: string, { recordings, read }: RecordingSource): Promise<void> {
  if (recordings.length === 0) throw new Error('the task keeps no such recording, so nothing was written');
  const files = exportFiles(recordings, read);
  await mkdir(folder, { recursive: true });
  const outputs = files.map(({ name, lines }) => ({ path: join(folder, name), content: lines }));
  await saveNewFiles(outputs, 'an export replaces nothing, so give another --out');
  await writeLines([`Wrote ${describe(recordings)}, as ${counted(files.length, 'file')} in ${folder}.`]);
}

function describe(recordings: RecordingReport[]): string {
  const seconds = Math.round(sum(recordings, ({ fromMs, toMs }) => toMs - fromMs) / 1000);
  return `${counted(recordings.length, 'recording')} of ${counted(seconds, 'second')}`;
}

async function withSource(flags: RecordingFlags, use: (source: RecordingSource) => Promise<void>): Promise<void> {
  const { device, label, unlabelled } = flags;
  const filter = { device, label, unlabelled };
  const task = await reachIfRunning(flags);
  if (task) return use(await remoteSource(task, filter));
  const { withStoredTask } = await import('../gateway/state/stored-task.ts');
  await withStoredTask(flags.state, flags.task, ({ ingest }) =>
    use({
      recordings: RECORDING_VIEWS.list(ingest, filter),
      read: async (stretch) => RECORDING_VIEWS.samples(ingest, stretch),
    }),
  );
}

async function remoteSource(task: RemoteOperator, filter: RecordingFilter): Promise<RecordingSource> {
  const query = new URLSearchParams(
    Object.entries(filter).flatMap(([key, value]) => (value === undefined ? [] : [[key, `${value}`]])),
  );
  // A recording that begins meanwhile moves the others down a page.
  const byStart = new Map<string, RecordingReport>();
  for (let [offset, total] = [0, 1]; offset < total; offset += PAGE_LENGTH) {
    const page = await task.get<RecordingPage>(`/recordings?${query}&offset=${offset}&limit=${PAGE_LENGTH}`);
    for (const each of page.recordings) byStart.set(`${each.device}/${each.clock}/${each.fromMs}`, each);
    ({ total } = page);
  }
  return {
    recordings: [...byStart.values()].reverse(),
    read: ({ device, clock, fromMs, toMs }) =>
      task.get(`/recordings/${encodeURIComponent(device)}/${clock}/samples?from=${fromMs}&to=${toMs}`),
  };
}
