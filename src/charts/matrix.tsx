import type { ComponentChildren, JSX } from 'preact';
import { figure, percent } from './numbers.ts';

interface MatrixProps {
  /** For screen readers. */
  title: string;
  rows: ComponentChildren[];
  /** Columns are headed by number, so that names of any length fit. These are their tooltips. */
  columns: string[];
  /** `strength`, from 0 to 1, is how strongly a cell is coloured. Negative cells get the second colour. */
  cells: { text: string; strength: number; isNegative: boolean; tooltip?: string }[][];
  /** A last column, with a figure for each row. */
  margin?: { heading: string; texts: string[] };
}

/** A heat map. It is a table, so that a screen reader can go through its cells. */
export function Matrix({ title, rows, columns, cells, margin }: MatrixProps): JSX.Element {
  return (
    <Scroller>
      <table class="matrix" aria-label={title}>
        <thead>
          <tr>
            <td />
            {columns.map((name, at) => (
              <th key={at} scope="col" title={name}>
                {at + 1}
              </th>
            ))}
            {margin && <th scope="col">{margin.heading}</th>}
          </tr>
        </thead>
        <tbody>
          {rows.map((name, row) => (
            <tr key={row}>
              <th scope="row">{name}</th>
              {cells[row].map(({ text, strength, isNegative, tooltip }, at) => {
                const style = strength > 0 ? { '--strength': strength.toFixed(2) } : undefined;
                return (
                  <td key={at} class={isNegative ? 'negative' : undefined} style={style} title={tooltip}>
                    {text}
                  </td>
                );
              })}
              {margin && <td class="margin">{margin.texts[row]}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

interface ConfusionProps {
  labels: string[];
  /** A row for each true class, and a column for each predicted one. */
  counts: number[][];
  colourOf(label: string, index: number): string;
  showsRecall?: boolean;
}

export function ConfusionMatrix({ labels, counts, colourOf, showsRecall }: ConfusionProps): JSX.Element {
  const totals = counts.map((row) => row.reduce((sum, count) => sum + count, 0));
  const cells = counts.map((row, i) => {
    const total = totals[i];
    return row.map((count, j) => {
      if (count === 0) return { text: '·', strength: 0, isNegative: i !== j };
      const tooltip = `${labels[i]} taken for ${labels[j]}: ${figure(count)} (${percent(count / total)})`;
      // The root lets a mistake of a few percent show.
      return { text: figure(count), strength: Math.sqrt(count / total), isNegative: i !== j, tooltip };
    });
  });
  const rows = labels.map((label, at) => <ClassName key={at} label={label} index={at} colour={colourOf(label, at)} />);
  const recalls = totals.map((total, at) => percent(total > 0 ? counts[at][at] / total : null));
  const margin = showsRecall ? { heading: 'Recall', texts: recalls } : undefined;
  return <Matrix title="Confusion matrix" rows={rows} columns={labels} cells={cells} margin={margin} />;
}

/** A class beside the number and the colour that stand for it in a chart. */
export function ClassName({ label, index, colour }: { label: string; index: number; colour: string }): JSX.Element {
  return (
    <span class="class">
      <b style={{ borderColor: colour }}>{index + 1}</b>
      <bdi title={label}>{label}</bdi>
    </span>
  );
}

export function Scroller({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can only scroll what can take the focus.
    <div class="scroller" tabIndex={0}>
      {children}
    </div>
  );
}
