/** `value * factor + offset` */
export type Conversion = readonly [factor: number, offset: number];

const GRAVITY = 9.80665;
const DEGREE = Math.PI / 180;

/** Each quantity's units in terms of its first. Spellings of one unit are set apart by spaces. */
const QUANTITIES: Record<string, number | Conversion>[] = [
  { 'm/s2 m/s/s': 1, 'g G': GRAVITY, 'mg mG': GRAVITY / 1000, 'cm/s2': 0.01, 'mm/s2': 0.001, 'ft/s2': 0.3048 },
  { 'rad/s': 1, 'deg/s °/s dps': DEGREE, mdps: DEGREE / 1000, rpm: Math.PI / 30 },
  { rad: 1, 'deg °': DEGREE },
  { T: 1, mT: 1e-3, uT: 1e-6, nT: 1e-9, 'G gauss': 1e-4, 'mG mgauss': 1e-7 },
  { K: 1, 'Cel °C C degC': [1, 273.15], '°F F degF': [5 / 9, 273.15 - 160 / 9] },
  { Pa: 1, 'hPa mbar mBar': 100, kPa: 1e3, MPa: 1e6, bar: 1e5, psi: 6894.757293, mmHg: 133.322387, inHg: 3386.389 },
  { m: 1, mm: 1e-3, cm: 0.01, km: 1e3, in: 0.0254, ft: 0.3048 },
  { 'm/s': 1, 'mm/s': 1e-3, 'in/s': 0.0254, 'km/h': 1 / 3.6, mph: 0.44704 },
  { kg: 1, g: 1e-3, mg: 1e-6, lb: 0.45359237 },
  { 'm3/s': 1, 'm3/h': 1 / 3600, 'l/s L/s': 1e-3, 'l/min L/min': 1e-3 / 60 },
  { V: 1, mV: 1e-3, uV: 1e-6, kV: 1e3 },
  { A: 1, mA: 1e-3, uA: 1e-6 },
  { W: 1, mW: 1e-3, kW: 1e3 },
  { J: 1, Wh: 3600, kWh: 3.6e6 },
  { Hz: 1, kHz: 1e3, 'rpm 1/min': 1 / 60 },
  { 'lx lux': 1 },
  { '/': 1, '% %RH %EL /100': 0.01, '/1000': 1e-3, ppm: 1e-6, ppb: 1e-9 },
];

const TABLES = QUANTITIES.map(
  (units) =>
    new Map(
      Object.entries(units).flatMap(([spellings, worth]) =>
        spellings
          .split(' ')
          .map((unit): [string, Conversion] => [unit, typeof worth === 'number' ? [worth, 0] : worth]),
      ),
    ),
);

/**
 * Undefined when the two are not known to measure the same thing. Where either is not given, values stay as they are.
 * It takes both to tell what a `g` is.
 */
export function conversionOf(from: string | undefined, to: string | undefined): Conversion | undefined {
  if (!from || !to || from === to) return [1, 0];
  const [sent, wanted] = [from, to].map((unit) => unit.normalize('NFKC').replace('^', '').replace('μ', 'u'));
  if (sent === wanted) return [1, 0];
  for (const table of TABLES) {
    const [a, b] = [table.get(sent), table.get(wanted)];
    if (a && b) return [a[0] / b[0], (a[1] - b[1]) / b[0]];
  }
  return undefined;
}
