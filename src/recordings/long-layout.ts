// A long layout has a row for each reading, and a column that says whose reading it is. It becomes a table for each sensor.
import { quote, quoteAll, RecordingError } from './errors.ts';
import type { Entry, Table } from './formats/table.ts';
import { fold, sensorWordIn, wordsOf } from './names.ts';
import { type ReadOptions, wantedColumns } from './options.ts';
import { isCoarse } from './pace.ts';
import { type Column, measuredColumns, type Sheet } from './survey.ts';

interface Entity {
  firstTime: number;
  lastTime: number;
  firstCells: string[];
}

interface Census {
  entities: Map<string, Entity>;
  /** How often a row is of another entity than the one before. */
  turns: number;
  /** The columns that change within an entity. */
  varying: Set<number>;
}

const ENTITY_NAME =
  /^(entity|sensor|field|measurement|variable|metric|parameter|signal|channel|topic|series|tag|key|item|quantity|stream|source|type|name)( (id|name|type))?$/;
/** Names that say nothing of what was measured. */
const VALUE_NAME = /^(state|value|val|v|reading|payload|data)$/;
const SWITCH: Record<string, string> = { on: '1', off: '0' };
const ENTITIES_MAX = 64;

/** Undefined for any other layout. */
export async function splitLongLayout(sheet: Sheet, options: ReadOptions): Promise<Table[] | undefined> {
  const { table, columns, time } = sheet;
  if (!time || table.sensor !== undefined) return undefined;
  const reserved = new Set([options.label ?? '', options.group ?? ''].map(fold));
  const ignored = new Set(options.ignore?.map(fold));
  const free = columns.filter(({ name }) => !reserved.has(fold(name)) && !ignored.has(fold(name)));
  const measured = measuredColumns(sheet, options);
  const lone = table.nameless && measured.length === 1 ? measured[0] : undefined;
  const value = free.find(({ name }) => VALUE_NAME.test(wordsOf(name))) ?? lone;
  const wanted = wantedColumns(options)?.map(fold);
  if ([value, ...measured].some((column) => column && wanted?.includes(fold(column.name)))) return undefined;

  const texts = free.filter((column) => column.role === 'text' && column !== value);
  const named = texts.filter(({ name }) => ENTITY_NAME.test(wordsOf(name)));
  // Under any other name, only readings that share their times give the layout away.
  const keys = named.length === 0 && value && options.signal && isCoarse(time.pace) ? texts.slice(0, 1) : named;
  if (keys.length === 0 || (!value && !options.signal)) return undefined;

  const { entities, turns, varying } = await takeCensus(sheet, keys, measured);
  const all = [...entities.values()];
  const isSingle = value !== undefined && measured.every((column) => column === value || !varying.has(column.index));
  const telling = keys.filter(({ index }) =>
    all.some(({ firstCells }) => firstCells[index] !== all[0].firstCells[index]),
  );
  // One entity that was asked for by its name is still a channel of that name.
  const asked = keys.filter(({ index }) => wanted?.includes(fold(all[0].firstCells[index])));
  const naming = telling.length > 0 ? telling : asked;
  const nameOf = ({ firstCells }: Entity): string => naming.map(({ index }) => firstCells[index].trim()).join('.');
  const takeTurns = turns > 2 * all.length || all.every((entity) => sensorWordIn(nameOf(entity)));
  if (naming.length === 0 || !(isSingle || (options.signal && takeTurns))) return undefined;
  if (telling.length > 0 && !overlap(all)) return undefined;

  const layout = `a long layout, with a row for each reading of ${quoteAll(naming.map(({ name }) => name))}`;
  const otherwise = `If those are devices of one kind, give --group ${quote(naming[0].name)}`;
  if (all.length > ENTITIES_MAX) {
    throw new RecordingError(table.path, `${layout}, and over ${ENTITIES_MAX} of those. Export fewer. ${otherwise}`);
  }
  options.warn(`the files have ${layout}, so each of those becomes a ${isSingle ? 'channel' : 'sensor'}. ${otherwise}`);
  const isKept = (column: Column): boolean =>
    [time.index, time.dateIndex].includes(column.index) ||
    reserved.has(fold(column.name)) ||
    (isSingle ? column === value : !keys.includes(column));
  return [...entities].map(([key, entity]) =>
    tableOf(
      table,
      columns.filter(isKept),
      isSingle ? value : undefined,
      nameOf(entity),
      (cells) => keyOf(cells, keys) === key,
    ),
  );
}

function keyOf(cells: readonly string[], keys: readonly Column[]): string {
  return keys.map(({ index }) => cells[index]).join('\n');
}

async function takeCensus({ table, time }: Sheet, keys: Column[], measured: Column[]): Promise<Census> {
  const census: Census = { entities: new Map(), turns: 0, varying: new Set() };
  let previous: Entity | undefined;
  for await (const entries of table.entries()) {
    for (const { cells } of entries) {
      const [key, at] = [keyOf(cells, keys), time?.read(cells) ?? Number.NaN];
      const entity = census.entities.get(key) ?? { firstTime: at, lastTime: at, firstCells: cells };
      census.entities.set(key, entity);
      if (at > entity.lastTime) entity.lastTime = at;
      if (entity !== previous) census.turns++;
      previous = entity;
      for (const { index } of measured) if (cells[index] !== entity.firstCells[index]) census.varying.add(index);
    }
    if (census.entities.size > ENTITIES_MAX) break;
  }
  return census;
}

/** Entities that follow each other in time are recordings or classes. */
function overlap(entities: readonly Entity[]): boolean {
  const inOrder = entities.toSorted((a, b) => a.firstTime - b.firstTime);
  return inOrder.some(({ firstTime }, at) => at > 0 && firstTime <= inOrder[at - 1].lastTime);
}

/** Rows keep their numbers, so that a message names the row of the file. */
function tableOf(
  whole: Table,
  kept: Column[],
  value: Column | undefined,
  sensor: string,
  isOwn: (cells: string[]) => boolean,
): Table {
  const cellOf = (column: Column, cell: string): string =>
    column === value && Object.hasOwn(SWITCH, cell.toLowerCase()) ? SWITCH[cell.toLowerCase()] : cell;
  return {
    path: whole.path,
    sensor,
    names: kept.map((column) => (column === value ? sensor : column.name)),
    nameless: whole.nameless,
    decimal: whole.decimal,
    get lines() {
      return whole.lines;
    },
    async *entries(): AsyncGenerator<Entry[]> {
      for await (const entries of whole.entries()) {
        yield entries
          .filter(({ cells }) => isOwn(cells))
          .map(({ number, cells }) => ({ number, cells: kept.map((column) => cellOf(column, cells[column.index])) }));
      }
    },
  };
}
