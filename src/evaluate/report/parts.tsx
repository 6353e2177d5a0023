// The pieces that the report's sections are built from.
import type { ComponentChildren, JSX } from 'preact';
import { ClassName, Scroller } from '../../charts/matrix.tsx';
import { colourOf } from '../../charts/palette.ts';
import type { Table } from '../tables.ts';

export function section(title: string, lead: ComponentChildren, body: ComponentChildren): JSX.Element {
  return (
    <section>
      <h2>{title}</h2>
      <p class="lead">{lead}</p>
      {body}
    </section>
  );
}

/** A user's text, isolated so that it cannot change the direction of the text around it. */
export function quoted(text: string): JSX.Element {
  return <bdi title={text}>{text}</bdi>;
}

export function className(label: string, index: number): JSX.Element {
  return <ClassName label={label} index={index} colour={colourOf(index)} />;
}

export function table({ headings, rows }: Table, nameOf: typeof className = quoted): JSX.Element {
  const hasRemarks = rows.some(({ remark }) => remark);
  const body = rows.map(({ name, figures, remark, isChosen }, index) => (
    <tr key={index} class={isChosen ? 'chosen' : undefined}>
      <th scope="row">{nameOf(name, index)}</th>
      {figures.map((text, at) => (
        <td key={at}>{text}</td>
      ))}
      {hasRemarks && (
        <td class="remark" colSpan={headings.length - figures.length}>
          {remark}
        </td>
      )}
    </tr>
  ));
  return (
    <Scroller>
      <table>
        <thead>
          <tr>
            {headings.map((text) => (
              <th key={text} scope="col">
                {text}
              </th>
            ))}
            {hasRemarks && <td />}
          </tr>
        </thead>
        <tbody>{body}</tbody>
      </table>
    </Scroller>
  );
}
