// What the parts of the gateway's benchmark share.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { spread } from '../rounds.ts';
import { framesIn } from './frames.ts';
import { serve } from './served.ts';

const text = { type: 'string' };
const { values: flags } = parseArgs({
  options: { rounds: text, devices: text, seconds: text, profile: text },
  strict: false,
});

export const ROUNDS = Number(flags.rounds ?? 3);
/** While V8 compiles the hot code, a frame costs several times as much. */
export const WARM_UP_SECONDS = 5;
export const frameOf = framesIn(flags.json ? 'json' : 'msgpack');
export const secondsOr = (usual: number) => Number(flags.seconds ?? usual);
export const devicesOr = (usual: number[]) => (flags.devices ? [Number(flags.devices)] : usual);

/** A fresh gateway, whose one task is `t`. */
export async function withGateway(task: object, measure) {
  const profiling = flags.profile ? ['--cpu-prof', `--cpu-prof-dir=${resolve(flags.profile)}`] : [];
  const gateway = await serve({ tasks: { t: task } }, profiling);
  try {
    return await measure(gateway);
  } finally {
    await gateway.close();
  }
}

/** One figure of each round. */
export const column = (rounds: object[], key: string): number[] => rounds.map((round) => round[key]);

/** Every figure of some rounds, in the order of their keys. */
export const cellsOf = (rounds: object[]) => Object.keys(rounds[0]).map((key) => spread(column(rounds, key)));
