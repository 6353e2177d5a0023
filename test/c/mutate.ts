import { make, runOrThrow } from '../support/c.ts';
import { variedMixtures } from '../support/mixtures.ts';
import { writeFile } from '../support/recordings.ts';
import { eventModels } from './events.ts';
import { variedModels } from './models.ts';
import { EVENT_LIMITS, MIXTURE_LIMITS, REJECT_LIMITS } from './probe.ts';

/** Runs devices/c/test/mutate.c, which throws at the first complaint of a sanitizer. Gives how often each status came. */
export async function mutateModels(
  folder: string,
  count: number,
  more: Uint8Array[] = [],
): Promise<Record<string, number>> {
  const paths = [...variedModels(), ...variedMixtures(), ...eventModels(), ...more].map((bytes, at) =>
    writeFile(folder, `original-${at}`, bytes),
  );
  const program = await make(folder, 'mutate', { LIMITS: `${MIXTURE_LIMITS} ${REJECT_LIMITS} ${EVENT_LIMITS}` });
  return JSON.parse(await runOrThrow(program, ['1', String(count), ...paths]));
}
