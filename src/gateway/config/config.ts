import { readFile } from 'node:fs/promises';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { parse as parseYaml } from 'yaml';
import type { z } from 'zod';
import { checkBudget } from '../../compact/budget.ts';
import { checkEventBudget } from '../../events/learn.ts';
import { MachineError } from '../../kernel/instance.ts';
import { createLearner } from '../../learn/create.ts';
import { setUpLearner } from '../../pipeline/learner-setup.ts';
import type { TaskPlan } from '../../pipeline/plan.ts';
import { buildBank } from '../../signal/bank.ts';
import { formatOfSignal, WINDOW_MAX, WINDOW_MIN } from '../../signal/spec.ts';
import { resolveNetwork } from '../network/schema.ts';
import type { HomeAssistantSettings } from '../service/home-assistant.ts';
import type { WarmStart } from '../state/warm-start.ts';
import { locate } from './parts.ts';
import { configSchema, signalSchema } from './schema.ts';
import { planSource } from './sources.ts';

type Parsed = z.output<typeof configSchema>;
type Task = Parsed['tasks'][string];

const HOPS_PER_WINDOW = 8;

interface TaskSettings extends TaskPlan {
  start: WarmStart | undefined;
  homeAssistant?: HomeAssistantSettings;
}

export interface Settings extends Omit<Parsed, 'tasks'> {
  tasks: TaskSettings[];
}

export async function readConfigFile(path: string): Promise<unknown> {
  let bytes: Buffer;
  try {
    bytes = await readFile(path);
  } catch (error) {
    throw new Error(`cannot read the configuration ${path}: ${(error as Error).message}`);
  }
  // Windows editors and shells save UTF-16, and mark it.
  const text = legacyHookDecode(bytes);
  let config: unknown;
  try {
    config = parseYaml(text, { merge: true });
  } catch (error) {
    throw new Error(`${path}: ${findOddSpace(text) ?? (error as Error).message.split('\n')[0].replace(/:$/, '')}`);
  }
  if (config === null)
    throw new Error(`${path}: the file is empty, or only comments. "whittle init" writes one to start from`);
  const oddSpace = findOddSpace(text);
  if (oddSpace && !configSchema.safeParse(config).success) throw new Error(`${path}: ${oddSpace}`);
  return config;
}

/** Text from a web page has spaces that look like any other, and that YAML takes for letters. */
function findOddSpace(text: string): string | undefined {
  const lines = text.split('\n').map((line) => line.replace(/(^|\s)#.*|"[^"]*"|'[^']*'/g, ''));
  const odd = /(?<=^\s*|[:,[{-] *)[^\S \t\r]|\u200b/;
  const at = lines.findIndex((line) => odd.test(line));
  if (at === -1) return undefined;
  const code = (odd.exec(lines[at])?.[0] ?? '').charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  const name = { '00A0': 'a no-break space', '202F': 'a narrow no-break space' }[code] ?? 'an invisible character';
  return `line ${at + 1} has ${name} (U+${code}), as text from a web page often does. Replace it with a plain space`;
}

/** Checks a configuration and fills in its defaults. Its paths are relative to `file`, which errors name. */
export function resolveConfig(config: unknown, file?: string): Settings {
  const source = file ?? 'config';
  const parsed = validate(configSchema, config, source);
  return {
    ...parsed,
    ...resolveNetwork(parsed, file),
    signingKey: parsed.signingKey && locate(parsed.signingKey, file),
    tasks: Object.entries(parsed.tasks).map(([name, task]) => planTask(name, task, file)),
  };
}

export function validate<T>(schema: z.ZodType<T>, value: unknown, source: string, within: string[] = []): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issues = result.error.issues.flatMap(innermost);
  // A misspelt key also leaves a required one missing, and is the better thing to say.
  const { path, message } = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  throw new Error([source, [...within, ...path].join('.'), message].filter(Boolean).join(': '));
}

/** Of a union's complaints, those of the last choice, which is the long form. */
function innermost(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  const inner = issue.code === 'invalid_union' ? issue.errors.at(-1) : undefined;
  return inner?.map((each) => ({ ...each, path: [...issue.path, ...each.path] })) ?? [issue];
}

/** Events and states are timed by their windows, so these follow each other closely. Events begin with windows of a second. */
function defaultsOf({ events, states }: Task, signal: NonNullable<Task['signal']>): NonNullable<Task['signal']> {
  const window = signal.window ?? (events && Math.min(WINDOW_MAX, Math.max(WINDOW_MIN, Math.round(signal.rate))));
  if (!window || !(events ?? states)) return signal;
  return { ...signal, window, hop: signal.hop ?? Math.ceil(window / HOPS_PER_WINDOW) };
}

function planTask(name: string, task: Task, file: string | undefined): TaskSettings {
  const { signal: written, vector, profiles, start, learner, sources, events, ...rest } = task;
  const format = task.format ?? (events || task.states ? 2 : undefined);
  const signal =
    written &&
    validate(signalSchema, { ...defaultsOf(task, written), ...(format && { format }) }, file ?? 'config', [
      'tasks',
      name,
      'signal',
    ]);
  function checkAt<T>(key: string, check: () => T): T {
    try {
      return check();
    } catch (error) {
      if (error instanceof MachineError) throw error;
      throw new Error(`${file ?? 'config'}: tasks.${name}.${key}: ${(error as Error).message}`);
    }
  }
  const names = vector?.names ?? Array.from({ length: vector?.size ?? 0 }, (_, index) => `f${index + 1}`);
  if (signal) checkAt('signal.orientation', () => buildBank(signal));
  const { space, settings } = checkAt('learner', () => setUpLearner(signal ? { signal } : { names }, learner));
  checkAt('learner', () => createLearner({ ...settings, features: space.names }));
  const planned = Object.entries(profiles).map(([name, { quiet, personal, approval, canary, ...budget }]) => ({
    name,
    budget,
    // Canaries are scored by their labelled windows, and events have none.
    rollout: { approval, canary: canary && events ? { ...canary, examples: 0 } : canary },
    quiet,
    personal,
  }));
  for (const { name, budget, personal } of planned) {
    checkAt(`profiles.${name}`, () => {
      checkBudget(budget, space);
      if (events) checkEventBudget({ ...budget, personal });
      if (personal && (settings.kind ?? 'sparse') !== 'sparse') throw new Error('"personal" needs the sparse learner');
    });
  }
  const units = new Map(Object.entries(vector?.units ?? {}));
  checkAt('vector.units', () => {
    const unknownName = [...units.keys()].find((feature) => !names.includes(feature));
    if (unknownName !== undefined) throw new Error(`the task has no feature "${unknownName}"`);
  });
  const inputs = {
    channels: signal?.channels ?? names.map((name) => ({ name, unit: units.get(name) })),
    rate: signal?.rate,
  };

  return {
    ...rest,
    sources: sources.map((source, at) =>
      checkAt(`sources.${at}`, () => planSource(source, sources.slice(0, at), inputs)),
    ),
    name,
    format: formatOfSignal(signal ?? { format }),
    events: events && {
      ...events,
      isWindowGiven: written?.window !== undefined,
      isHopGiven: written?.hop !== undefined,
    },
    space,
    recordings: task.recordings,
    learner: settings,
    profiles: planned,
    start: start && {
      ...start,
      learner: start.learner && locate(start.learner, file),
      labels: start.labels && locate(start.labels, file),
      recordings: start.recordings?.map((path) => locate(path, file)),
    },
  };
}
