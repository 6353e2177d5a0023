// Payloads that follow no standard: JSON of any shape, and a bare number.
import { PAYLOAD_BYTES_MAX } from '../messages.ts';
import { readPayload } from '../parse.ts';
import { tooLarge } from '../refusal.ts';
import type { Batch, Reader } from './source.ts';
import { fieldAt, labelOf, listOf, nameOf, numberOf, serialOf, timeOf } from './values.ts';

/** What a bare number is called when no topic level names it. */
export const BARE_FIELD = 'value';

const utf8 = new TextDecoder();

export const readJson: Reader = (payload, { source, nowMs }) => {
  const { rowsField, timeField, timeUnitMs, labelField, periodMs } = source;
  const body = readPayload(payload);
  const rows = rowsField === undefined ? [body].flat() : listOf(fieldAt(body, rowsField), rowsField);
  const batch: Batch = {
    device: nameOf(fieldAt(body, source.deviceField) ?? fieldAt(rows[0], source.deviceField)),
    clock: timeField === undefined ? 'none' : 'device',
    readings: [],
    marks: [],
  };
  const local = source.timeZone === undefined ? undefined : { zone: source.timeZone, nowMs };
  /** What a row lacks, the message around it may say for all its rows. */
  const timeOfMessage = (field: string): number => timeOf(fieldAt(body, field), timeUnitMs, field, local);
  let steps = 0;
  for (const row of rows) {
    const stamp = fieldAt(row, timeField);
    let timeMs = steps * periodMs;
    if (timeField !== undefined) {
      timeMs = stamp === undefined ? timeMs + timeOfMessage(timeField) : timeOf(stamp, timeUnitMs, timeField, local);
      batch.serial ??= serialOf(timeMs);
    }
    let length = 1;
    for (const field of source.terms.keys()) {
      const sent = fieldAt(row, field);
      if (sent === undefined) continue;
      const values = Array.isArray(sent) ? sent : [sent];
      for (const [at, value] of values.entries())
        batch.readings.push({ field, timeMs: timeMs + at * periodMs, value: numberOf(value, field) });
      length = Math.max(length, values.length);
    }
    steps += length;
    if (labelField === undefined) continue;
    const label = [row, body].map((holder) => fieldAt(holder, labelField)).find((found) => found !== undefined);
    // Readings without the label field are unlabelled. A message with neither says nothing.
    if (label !== undefined || batch.readings.length > 0)
      batch.marks.push({ timeMs, label: labelOf(label, labelField) });
  }
  return [batch];
};

export const readNumber: Reader = (payload, { source, levels: { field = BARE_FIELD } }) => {
  if (payload.length > PAYLOAD_BYTES_MAX) throw tooLarge();
  const text = utf8.decode(payload);
  return field === source.labelField
    ? [{ clock: 'none', readings: [], marks: [{ timeMs: 0, label: labelOf(text, field) }] }]
    : [{ clock: 'none', readings: [{ field, timeMs: 0, value: numberOf(text, field) }], marks: [] }];
};
