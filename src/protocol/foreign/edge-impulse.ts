// Edge Impulse's data acquisition format, in JSON. Its signature is not checked.
import { readPayload } from '../parse.ts';
import { MessageError } from '../refusal.ts';
import { RATE_MAX } from '../schemas.ts';
import type { Reader, Reading } from './source.ts';
import { fieldAt, labelOf, listOf, nameOf, numberOf, serialOf, timeOf } from './values.ts';

export const readEdgeImpulse: Reader = (payload, { source, levels }) => {
  const body = readPayload(payload);
  const periodMs = fieldAt(body, 'payload.interval_ms');
  if (typeof periodMs !== 'number' || !(periodMs >= 1000 / RATE_MAX)) {
    throw new MessageError('schema', `payload.interval_ms: expected a number from ${1000 / RATE_MAX} up`);
  }
  const sensors = listOf(fieldAt(body, 'payload.sensors'), 'payload.sensors');
  const columns = sensors.flatMap((sensor, column) => {
    const [field = '', unit] = ['name', 'units'].map((key) => nameOf(fieldAt(sensor, key)));
    return source.terms.has(field) ? { column, field, unit: unit === 'N/A' ? undefined : unit } : [];
  });
  const readings = listOf(fieldAt(body, 'payload.values'), 'payload.values').flatMap((sent, index): Reading[] => {
    // A lone sensor's values need no rows.
    const row = Array.isArray(sent) ? sent : [sent];
    if (row.length !== sensors.length) {
      throw new MessageError('length', `payload.values[${index}]: ${row.length} values for ${sensors.length} sensors`);
    }
    const timeMs = timeOf(index, periodMs, 'payload.interval_ms');
    return columns.map(({ column, field, unit }) => ({ field, timeMs, value: numberOf(row[column], field), unit }));
  });

  // As with a file's name, the label ends at the first dot.
  const label = labelOf(levels.label?.split('.')[0] ?? fieldAt(body, source.labelField), 'label');
  return [
    {
      device: source.deviceField === undefined ? deviceOf(body) : nameOf(fieldAt(body, source.deviceField)),
      clock: 'none',
      periodMs,
      isWhole: label !== null,
      serial: serialOf(fieldAt(body, 'protected.iat')) || undefined,
      readings,
      marks: readings.length > 0 ? [{ timeMs: 0, label }] : [],
    },
  ];
};

/** The name is optional, and Edge Impulse's own uploader gives only a type. */
function deviceOf(body: unknown): string {
  return nameOf(fieldAt(body, 'payload.device_name')) ?? nameOf(fieldAt(body, 'payload.device_type')) ?? 'edge-impulse';
}
