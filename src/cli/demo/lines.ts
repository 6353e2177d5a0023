import { figure, percent } from '../../charts/numbers.ts';
import { type Board, type Standing, shareOf } from './board.ts';

/** The view for a pipe or a log: one line for each thing that happens. Gives the function that ends it. */
export function showLines(board: Board): () => void {
  const say = (text: string): void => console.log(`${board.seconds.toFixed(1).padStart(5)} s  ${text}`);
  const { title, broker, task, dashboard } = board.setting;
  console.log(`Whittle demo on ${title}. Task ${task}, broker ${broker}`);
  console.log(`Dashboard: ${dashboard}`);
  board.on('note', say);
  board.on('release', ({ model, reason }) => {
    const { release, features, classes, bytes } = model;
    const ranked = features.toSorted((a, b) => b.relevance - a.relevance);
    say(
      `release ${release.number}: ${features.length} features, ${classes.length} classes, ${bytes.length} bytes (${reason})`,
    );
    say(`  features: ${ranked.map(({ name, relevance }) => `${name} ${percent(relevance, 0)}`).join(', ')}`);
  });
  board.on('measured', (standing) => say(`  ${describe(board, standing)}`));
  return () => {
    board.removeAllListeners();
    if (board.newest) say(`in the end, ${describe(board, board.newest)}`);
  };
}

function describe({ devices, setting }: Board, { model, total }: Standing): string {
  const { number } = model.release;
  const running = devices.filter(({ release }) => release === number).length;
  const reach = `release ${number} runs on ${running} of ${devices.length} devices`;
  if (total.windows === 0) return reach;
  return `${reach}, and is ${percent(shareOf(total))} right on ${figure(total.windows)} windows of unseen ${setting.subjects}`;
}
