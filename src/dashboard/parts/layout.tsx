import type { ComponentChildren, JSX } from 'preact';
import { useId } from 'preact/hooks';

interface Parent {
  children?: ComponentChildren;
}

/** A view's question, and its answer in one sentence. */
export function Headline({ question, answer, children }: { question: string; answer: string } & Parent): JSX.Element {
  return (
    <div class="headline">
      <p class="eyebrow">{question}</p>
      <h1>{answer}</h1>
      {children}
    </div>
  );
}

interface PanelProps extends Parent {
  title: string;
  note?: string;
  /** In twelfths of a wide page. */
  span?: 4 | 5 | 6 | 7 | 8 | 12;
  tools?: ComponentChildren;
}

export function Panel({ title, note, span = 12, tools, children }: PanelProps): JSX.Element {
  const id = useId();
  return (
    <section class="panel" style={{ '--span': span }} aria-labelledby={id}>
      <header>
        <div>
          <h2 id={id}>{title}</h2>
          {note && <p class="note">{note}</p>}
        </div>
        {tools && <div class="tools">{tools}</div>}
      </header>
      {children}
    </section>
  );
}

/** Stands in for what is not there yet, and says what to do next. */
export function Empty({ children }: Parent): JSX.Element {
  return <div class="empty">{children}</div>;
}

export function Figures({ items }: { items: [name: string, value: string][] }): JSX.Element {
  return (
    <dl class="figures">
      {items.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A class's name beside its colour. */
export function Swatch({ colour, children }: { colour: string } & Parent): JSX.Element {
  return (
    <span class="swatch" style={{ '--colour': colour }}>
      <bdi>{children}</bdi>
    </span>
  );
}

/** A table that scrolls sideways on a narrow screen, by keyboard too. */
export function Table({ label, headings, children }: { label: string; headings: string[] } & Parent): JSX.Element {
  return (
    <div class="scroller">
      <table aria-label={label}>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
