import { figure, percent } from '../../charts/numbers.ts';
import { type DemoState, type ScoredRelease, shareOf } from './state.ts';

/** The view for a pipe or a log: one line for each thing that happens. Gives the function that ends it. */
export function showLines(state: DemoState): () => void {
  const say = (text: string): void => console.log(`${state.seconds.toFixed(1).padStart(5)} s  ${text}`);
  const { title, broker, task, dashboard, folder } = state.info;
  console.log(`Whittle demo on ${title}. Task ${task}, broker ${broker}`);
  console.log(`Dashboard: ${dashboard}`);
  console.log(`Pairings and what you teach are kept in ${folder}. Delete that folder to start afresh.`);
  state.on('note', say);
  state.on('release', ({ model, reason }) => {
    const { release, features, classes, bytes } = model;
    const ranked = features.toSorted((a, b) => b.relevance - a.relevance);
    say(
      `release ${release.number}: ${features.length} features, ${classes.length} classes, ${bytes.length} bytes (${reason})`,
    );
    say(`  features: ${ranked.map(({ name, relevance }) => `${name} ${percent(relevance, 0)}`).join(', ')}`);
  });
  state.on('measured', (scored) => say(`  ${describe(state, scored)}`));
  return () => {
    state.removeAllListeners();
    if (state.newest) say(`in the end, ${describe(state, state.newest)}`);
  };
}

function describe({ devices, info }: DemoState, { model, total }: ScoredRelease): string {
  const { number } = model.release;
  const running = devices.filter(({ release }) => release === number).length;
  const reach = `release ${number} runs on ${running} of ${devices.length} devices`;
  if (total.windows === 0) return reach;
  return `${reach}, and is ${percent(shareOf(total))} right on ${figure(total.windows)} windows of unseen ${info.subjects}`;
}
