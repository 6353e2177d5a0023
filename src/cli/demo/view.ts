// The demo's screen, as a function of the state and the terminal's size.
import { relative } from 'node:path';
import colours from 'picocolors';
import { figure, percent } from '../../charts/numbers.ts';
import { bar, cell, clip, sideBySide, widest } from '../text.ts';
import { type DemoState, MEASURED_WINDOWS, type ScoredRelease, shareOf } from './state.ts';

export interface Size {
  columns: number;
  rows: number;
}

const { bold, cyan, dim, green, yellow } = colours;

const COLUMNS_MAX = 120;
const TWO_PANES_COLUMNS_MIN = 76;
const GUTTER = 4;
/** What is new stands out for this long. */
const FRESH_SECONDS = 2;
const NOTE_SECONDS = 8;

export function render(state: DemoState, size: Size): string[] {
  const columns = Math.min(size.columns, COLUMNS_MAX);
  const top = [...header(state, columns), ''];
  const bottom = ['', ...devices(state, columns), footer(state, columns)];
  const rows = size.rows - top.length - bottom.length;
  const { newest } = state;
  const middle = newest ? panes(state, newest, { columns, rows }) : [clip('Learning from the first labels…', columns)];
  return [...top, ...middle.slice(0, Math.max(0, rows)), ...bottom].slice(0, size.rows);
}

function header({ info, seconds, status }: DemoState, columns: number): string[] {
  const clock = `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;
  const traffic = `${figure(status?.accepted ?? 0)} frames in · ${figure(status?.learned ?? 0)} windows learned`;
  return [
    `${bold('Whittle')} ${cell(`learning live from ${info.title}`, columns - 9 - clock.length)} ${dim(clock)}`,
    dim(clip(`${info.broker} · ${traffic}`, columns)),
    ...linkLines(info.dashboard, columns),
    dim(clip(`What you teach is kept in ${shortPath(info.folder)}. Delete that to start afresh.`, columns)),
  ];
}

function shortPath(path: string): string {
  const near = relative('', path);
  return near && near.length < path.length ? near : path;
}

/** A link is of no use when it is cut, so it loses its heading first, and then goes on in the next line. */
function linkLines(link: string, columns: number): string[] {
  const headed = `Dashboard ${link}`;
  return headed.length <= columns ? [headed] : (link.match(new RegExp(`.{1,${Math.max(1, columns)}}`, 'g')) ?? []);
}

function panes(state: DemoState, newest: ScoredRelease, { columns, rows }: Size): string[] {
  if (columns >= TWO_PANES_COLUMNS_MIN) {
    const width = Math.floor((columns - GUTTER) / 2);
    const scores = [...accuracy(state, newest, width), ''];
    const left = [...scores, ...history(state, { columns: width, rows: rows - scores.length })];
    return sideBySide(left, features(state, newest, { columns: width, rows }), width + GUTTER);
  }
  const scores = [...accuracy(state, newest, columns), ''];
  const past = [...history(state, { columns, rows: Math.max(2, Math.floor((rows - scores.length) / 3)) }), ''];
  return [...scores, ...past, ...features(state, newest, { columns, rows: rows - scores.length - past.length })];
}

/** A release that has only just arrived has too few windows to show, so the one before it stands in. */
function accuracy({ classes, releases, info }: DemoState, newest: ScoredRelease, columns: number): string[] {
  const shown = releases.findLast(({ total }) => total.windows >= MEASURED_WINDOWS / 4) ?? newest;
  const { model, total, byClass } = shown;
  const figure = total.windows > 0 ? percent(shareOf(total)) : '…';
  const nameWidth = Math.min(widest(classes), columns - 12);
  const rows = classes.map((label) => {
    const name = cell(label, nameWidth);
    const score = byClass.get(label);
    if (!model.classes.includes(label)) return `${name} ${yellow(clip('not taught yet', columns - nameWidth - 1))}`;
    if (!score) return name;
    return `${name} ${percent(shareOf(score), 0).padStart(4)} ${green(bar(shareOf(score), columns - nameWidth - 6))}`;
  });
  return [title(`${figure} on unseen ${info.subjects}`, `release ${model.release.number}`, columns), ...rows];
}

function history({ releases, seconds }: DemoState, { columns, rows }: Size): string[] {
  const lines = releases.toReversed().map(({ model, total, atSeconds }) => {
    const facts = [
      `#${model.release.number}`.padEnd(3),
      `${atSeconds.toFixed(0)} s`.padStart(5),
      `${model.classes.length} classes`,
      `${model.bytes.length} B`.padStart(6),
      (total.windows > 0 ? percent(shareOf(total)) : '…').padStart(6),
    ].join(' ');
    const text = clip(facts, columns);
    const chart = columns > facts.length + 1 ? ` ${green(bar(shareOf(total), columns - facts.length - 1))}` : '';
    return (seconds - atSeconds < FRESH_SECONDS ? bold(yellow(text)) : text) + chart;
  });
  return [title('Releases', 'newest first', columns), ...lines].slice(0, Math.max(0, rows));
}

function features(
  { releases, seconds, info }: DemoState,
  { model, atSeconds }: ScoredRelease,
  { columns, rows }: Size,
): string[] {
  const before = seconds - atSeconds < FRESH_SECONDS ? releases.at(-2)?.model.features : undefined;
  const ranked = model.features.toSorted((a, b) => b.relevance - a.relevance);
  const nameWidth = Math.min(widest(ranked.map(({ name }) => name)), columns - 10);
  const lines = ranked.map(({ name, relevance }) => {
    const isNew = before?.every((feature) => feature.name !== name);
    const chart = cyan(bar(relevance / ranked[0].relevance, columns - nameWidth - 6));
    return `${isNew ? yellow(cell(name, nameWidth)) : cell(name, nameWidth)} ${percent(relevance, 0).padStart(4)} ${chart}`;
  });
  const room = Math.max(0, rows - 2);
  const shown = lines.length < rows ? lines : [...lines.slice(0, room), dim(`and ${lines.length - room} more`)];
  const heading = `${ranked.length} of ${info.bankSize} features, ${model.bytes.length} bytes`;
  return [title(heading, 'relevance', columns), ...shown];
}

/** Each device as the number of the release that it runs. */
function devices(state: DemoState, columns: number): string[] {
  const newest = state.newest?.model.release.number;
  const all = state.devices;
  const row = (name: string, isUnseen: boolean): string => {
    const own = all.filter((device) => device.isUnseen === isUnseen);
    const marks = own.map(({ release }) => String(release ?? '·'));
    const shown = marks.slice(0, Math.floor((columns - 9) / (String(newest ?? '·').length + 1)));
    const coloured = shown.map((mark) => (mark === String(newest) ? green(mark) : dim(mark)));
    return `${name.padEnd(9)}${coloured.join(' ')}${shown.length < marks.length ? '…' : ''}`;
  };
  const running = all.filter(({ release }) => release === newest).length;
  const reach = newest ? `${running} of ${all.length} devices run release ${newest}` : 'Devices wait for a model';
  return [title(reach, '', columns), row('teaching', false), row('unseen', true)];
}

function footer({ latestNote, seconds, info }: DemoState, columns: number): string {
  if (latestNote && seconds - latestNote.atSeconds < NOTE_SECONDS) return yellow(clip(`▸ ${latestNote.text}`, columns));
  return dim(clip(`Ctrl-C ends the demo. Unseen ${info.subjects} send nothing: their devices only predict.`, columns));
}

function title(text: string, aside: string, columns: number): string {
  const gap = columns - text.length - aside.length;
  return gap < 2 || aside === '' ? bold(clip(text, columns)) : bold(text) + ' '.repeat(gap) + dim(aside);
}
