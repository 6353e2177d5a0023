import { Command } from 'commander';
import type { MixtureSummary } from '../model/mixture.ts';
import type { Model } from '../model/model.ts';
import { printable } from '../recordings/errors.ts';
import type { Channel } from '../signal/spec.ts';
import { readModelFile } from './model-file.ts';
import { writeOutput } from './output.ts';

const BAR_WIDTH = 20;

export const inspectCommand: Command = new Command('inspect')
  .description("show a model's size, classes, inputs and features")
  .argument('<model>', 'a model file')
  .option('--json', 'write JSON')
  .action(async (path: string, { json }: { json?: boolean }) => {
    const model = await readModelFile(path);
    // What `printable` writes is also a valid escape in JSON.
    const lines = json ? toJson(model).split('\n') : describeModel(model);
    await writeOutput([`${lines.map(printable).join('\n')}\n`]);
  });

function toJson({
  format,
  bytes,
  release,
  classes,
  columns,
  signal,
  features,
  mixture,
  rejection,
  detector,
}: Model): string {
  return JSON.stringify(
    {
      format,
      bytes: bytes.length,
      release,
      classes,
      columns,
      signal: signal ?? null,
      features,
      ...mixture,
      ...rejection,
      detector,
    },
    null,
    2,
  );
}

export function describeModel({
  format,
  bytes,
  release,
  classes,
  columns,
  signal,
  features,
  mixture,
  rejection,
  detector,
}: Model): string[] {
  const origin =
    release.number === 0
      ? 'not from a gateway'
      : `task ${release.task}, profile ${release.audience.replace('/', ', device ')}`;
  return [
    `Size      ${bytes.length} bytes`,
    `Format    ${format}`,
    `Release   ${release.number} (${origin})`,
    `Classes   ${classes.join(', ')}`,
    ...(rejection ? [`Unknown   ${describeRejection(rejection)}`] : []),
    ...(detector
      ? [
          `Events    from a confidence of ${detector.threshold.toFixed(2)}${detector.skipsRest ? '; at rest it computes no features' : ''}`,
        ]
      : []),
    ...(signal
      ? [
          `Input     raw samples at ${signal.rate} Hz, in windows of ${signal.window} with a hop of ${signal.hop}`,
          `Channels  ${signal.channels.map(describeChannel).join(', ')}`,
        ]
      : [`Input     vectors, of which it reads ${columns.length} ${columns.length === 1 ? 'value' : 'values'}`]),
    ...(mixture
      ? [`Features  ${features.length}`, ...describeMixture(mixture)]
      : [
          `Features  ${features.length}, by relevance`,
          ...bars(features.toSorted((a, b) => b.relevance - a.relevance)),
        ]),
  ];
}

function describeRejection({ reject, minConfidence }: NonNullable<Model['rejection']>): string {
  const cases = [
    reject > 0 && `for unfamiliar input, and about ${Number((100 * reject).toPrecision(6))}% of familiar input`,
    minConfidence > 0 && `under a confidence of ${minConfidence.toFixed(2)}`,
  ];
  return cases.filter(Boolean).join('; ');
}

function describeMixture({ dissimilarities, mixing }: MixtureSummary): string[] {
  return [
    `Mixture   of ${dissimilarities.length}, with their weights`,
    ...bars(dissimilarities.map(({ name, weight }) => ({ name, relevance: weight }))),
    'Mixing    Ω, with a column for each of those',
    ...mixing.map((row) => row.map((entry) => entry.toFixed(3).padStart(8)).join('')),
  ];
}

function bars(items: Model['features']): string[] {
  const longest = Math.max(...items.map(({ relevance }) => relevance));
  return items.map(({ name, relevance }) => {
    const bar = '█'.repeat(Math.round((BAR_WIDTH * relevance) / longest) || 0);
    return `  ${(100 * relevance).toFixed(1).padStart(5)}%  ${bar.padEnd(BAR_WIDTH)}  ${name}`;
  });
}

function describeChannel({ name, rate, scale }: Channel): string {
  const traits = [rate && `${rate} Hz`, scale && `scale ${scale}`].filter(Boolean);
  return traits.length > 0 ? `${name} (${traits.join(', ')})` : name;
}
