import { counted, figure, percent } from '../../charts/numbers.ts';
import type { ErrorMessage, ErrorReason } from '../../protocol/messages.ts';

/** What `--json` writes. */
export interface Summary {
  kind: 'frames' | 'vectors';
  devices: number;
  sent: number;
  refused: number;
  /** The gateway explains only some refusals a second, so these counts may add up to fewer. */
  reasons: { reason: ErrorReason; count: number; example: string }[];
  /** Null when others sent to the task meanwhile, since its counters are then not this replay's alone. */
  learned: number | null;
  predictions: number;
  /** The predictions that one of the file's labels covers, and those that name it. */
  labelled: number;
  agreeing: number;
  /** Whether the labels were sent. */
  taught: boolean;
  interrupted: boolean;
}

export function noteRefusal(summary: Summary, { reason, error }: ErrorMessage): void {
  summary.refused++;
  const known = summary.reasons.find((other) => other.reason === reason);
  if (known) known.count++;
  else summary.reasons.push({ reason, count: 1, example: error });
}

export function describe(summary: Summary): string[] {
  const { kind, devices, sent, refused, reasons, learned, predictions, labelled, agreeing, taught } = summary;
  const things = kind === 'frames' ? 'windows' : 'vectors';
  const unexplained = reasons.reduce((rest, reason) => rest - reason.count, refused);
  const senders = counted(devices, 'device');
  const lines = [
    `sent       ${figure(sent)} ${kind} from ${senders}${summary.interrupted ? ', then interrupted' : ''}`,
    `refused    ${learned === null && refused > 0 ? 'at least ' : ''}${figure(refused)}`,
    ...reasons.map((each) => `             ${figure(each.count)} for ${each.reason}, such as: ${each.example}`),
    ...(unexplained > 0 ? [`             ${figure(unexplained)} too soon after those to be explained`] : []),
    `predicted  ${figure(predictions)} ${things}`,
    `learned    ${learned === null ? 'not known, since others sent to the task too' : `${figure(learned)} ${things}`}`,
  ];
  if (labelled === 0) return lines;
  lines.push(`agreement  ${percent(agreeing / labelled)} of ${figure(labelled)} labelled ${things}`);
  if (!taught) return lines;
  return [
    ...lines,
    '             Each was predicted just after its neighbours were learned, which flatters.',
    '             For a fair figure, replay other recordings with --withhold-labels.',
  ];
}
