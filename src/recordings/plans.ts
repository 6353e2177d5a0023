// Decides how each recording is read: its columns, its clock and where its labels come from.
import { select } from './columns.ts';
import { quoteAll } from './errors.ts';
import { assignSpans, createLabeller } from './labelling.ts';
import { createSpeller } from './names.ts';
import type { ReadOptions } from './options.ts';
import { createFinder, labelsFromPaths, type Recording } from './recordings.ts';
import type { Plan } from './rows.ts';
import type { SpanFile } from './spans.ts';
import { GAP_PERIODS, workOutTiming } from './timing.ts';

/** The classes are those that spans name, whether or not any row will get them. */
export async function planRecordings(
  recordings: readonly Recording[],
  columns: readonly string[],
  spanFiles: readonly SpanFile[],
  options: ReadOptions,
): Promise<{ plans: Plan[]; classes: string[]; unmet: ReadonlySet<string> }> {
  const { signal, label, labels, labelFrom, warn } = options;
  const pathLabels = labelFrom && labelsFromPaths(recordings, labelFrom);
  const taskPeriodMs = 1000 / (signal?.rate ?? Number.NaN);
  const { spellLabel, unmet } = createLabelSpeller(options.skipClasses);
  const shared = {
    taskPeriodMs,
    capturePauseMs: signal ? (signal.window + GAP_PERIODS) * taskPeriodMs : 0,
    spellLabel,
    spellGroup: createSpeller(),
    warn,
  };
  // Spans that were only found beside the data give way to its own column of labels.
  const lacksLabels = (recording: Recording): boolean =>
    labels !== undefined || createFinder(recording)(label ?? '').length === 0;
  const takers = spanFiles.length > 0 ? recordings.filter(lacksLabels) : [];
  const assigned = assignSpans(takers, spanFiles, labels !== undefined);
  for (const { sheet, spans } of spanFiles) {
    const used = new Set(assigned.flatMap((file) => (file?.sheet === sheet ? file.spans : [])));
    const unused = spans.filter((span) => !used.has(span));
    if (used.size === 0)
      warn(`${sheet.table.path}: skipped, since its spans are about none of the recordings that lack labels`);
    else if (unused.length > 0)
      warn(
        `${sheet.table.path}: no recording is called ${quoteAll([...new Set(unused.map(({ file }) => file ?? ''))])}`,
      );
  }

  const plans: Plan[] = [];
  for (const [at, recording] of recordings.entries()) {
    const file = assigned[takers.indexOf(recording)];
    const selection = select(recording, columns, file ? { group: options.group } : options);
    const timing = workOutTiming(selection, options, file !== undefined && file.unit !== 'row');
    const plan = { ...shared, ...selection, ...timing, label: pathLabels && shared.spellLabel(pathLabels[at]) };
    plans.push({ ...plan, labelOf: file && (await createLabeller(plan, file)) });
  }
  const classes = assigned.flatMap((file) => file?.spans.flatMap((span) => shared.spellLabel(span.label) ?? []) ?? []);
  return { plans, classes: [...new Set(classes)], unmet };
}

/** `unmet` are the classes to skip that no label has had so far. */
function createLabelSpeller(skipClasses: readonly string[] = []): {
  spellLabel: Plan['spellLabel'];
  unmet: Set<string>;
} {
  const spell = createSpeller();
  const skipped = new Set(skipClasses.flatMap((name) => spell(name) ?? []));
  const unmet = new Set(skipped);
  function spellLabel(text: string): string | undefined {
    const label = spell(text);
    if (label === undefined || !skipped.has(label)) return label;
    unmet.delete(label);
    return undefined;
  }
  return { spellLabel, unmet };
}
