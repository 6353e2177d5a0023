// A hundred thousand generated bad messages, over MQTT to a gateway that has a model to lose.
import { isDeepStrictEqual } from 'node:util';
import { nonFiniteIn } from '../support/non-finite.ts';
import { besiege } from '../support/siege.ts';
import { checkTarget, printTable } from './report.ts';

export default async function () {
  const { sent, before, after } = await besiege(100_000);
  const rows = Object.entries(after.status.refusals).map(([reason, counted]) => [reason, sent[reason], counted]);
  printTable(['Reason', 'Sent', 'Counted'], rows);
  const miscounted = rows.reduce((sum, [, expected, counted]) => sum + Math.abs(expected - counted), 0);
  checkTarget('miscounted', miscounted, { atMost: 0 });
  checkTarget('learner or releases changed', Number(!isDeepStrictEqual(after.model, before.model)), { atMost: 0 });
  checkTarget('non-finite parts of the learner', nonFiniteIn(after.model.trainer).length, { atMost: 0 });
  const right = after.predictions.filter((label) => label === 'shake').length;
  checkTarget('good windows that were then predicted rightly, of 6', right, { atLeast: 6 });
}
