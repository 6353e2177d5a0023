import { CHART_STYLE } from '../../charts/style.ts';

const RULES = `
:root {
  color-scheme: light dark;
  --page: #f6f4ee; --paper: #fff; --ink: #1c1b18; --muted: #69655c; --rule: #e4e0d6;
  --good: #12917f; --bad: #e0782a; --accent: #0b7466; --tint: #eaf5f2; --caution: #fcefd9;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #131413; --paper: #1c1e1d; --ink: #eceae4; --muted: #a19f97; --rule: #313432;
    --accent: #52cbb8; --tint: #1d2e2b; --caution: #382b16;
  }
}
* { box-sizing: border-box; margin: 0; padding: 0; min-width: 0; }
body {
  max-width: 1080px; margin: auto; padding: clamp(24px, 5vw, 56px) clamp(12px, 3vw, 32px);
  background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; font-variant-numeric: tabular-nums;
}
ol, ul { list-style: none; }
h1 { margin: 12px 0 4px; font-size: clamp(24px, 4vw, 36px); line-height: 1.15; letter-spacing: -.02em; }
h2 { font-size: 21px; letter-spacing: -.01em; }
h3 { margin-bottom: 14px; font-size: 15px; }
section, footer { margin-top: 48px; }
footer, .note { color: var(--muted); font-size: 13px; }
.note { margin-top: 10px; }
.brand { display: flex; gap: 10px; align-items: center; color: var(--accent); font-weight: 600; }
.brand svg { width: 20px; stroke: currentColor; stroke-width: 3; }
.lead { margin: 2px 0 18px; color: var(--muted); }
.lead bdi { color: var(--ink); }
.caveat { margin-bottom: 12px; padding: 12px 16px; border-radius: 10px; background: var(--caution); }
.caveat::first-letter { text-transform: uppercase; }

.card { padding: clamp(14px, 2.5vw, 26px); border: 1px solid var(--rule); border-radius: 14px; background: var(--paper); }
.card:not(.pair) > .scroller { margin-top: 22px; }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 28px 40px; align-items: start; }
.scroller {
  /* A shadow at the right edge, which the paper covers once there is nothing more to scroll to. */
  background: linear-gradient(var(--paper), var(--paper)) right / 16px 100% no-repeat local,
    linear-gradient(to left, var(--rule), transparent) right / 14px 100% no-repeat;
}
.chart { max-width: 560px; }
.tiles { display: grid; grid-template-columns: repeat(4, 1fr); gap: 20px; color: var(--muted); font-size: 13px; }
.value { color: var(--ink); font-size: clamp(28px, 4vw, 40px); font-weight: 650; line-height: 1.25; letter-spacing: -.02em; }
.tiles > :first-child .value { color: var(--accent); }

table { width: 100%; border-collapse: collapse; font-size: 14px; }
th, td { padding: 7px 10px; text-align: right; white-space: nowrap; }
table:not(.matrix) tbody tr { border-top: 1px solid var(--rule); }
thead th { padding-top: 0; padding-bottom: 6px; color: var(--muted); font-size: 13px; font-weight: 400; }
th:first-child { position: sticky; left: 0; background: var(--paper); font-weight: 400; text-align: left; }
th > bdi, th > .class { display: flex; width: max-content; max-width: min(44vw, 520px); }
.pair th > * { max-width: min(44vw, 200px); }
th bdi { white-space: normal; }
.pair :is(th, td) { padding-inline: 6px; }
.chosen, .chosen th:first-child { background: var(--tint); font-weight: 600; }
.remark { min-width: 220px; padding-left: 24px; color: var(--muted); font-weight: 400; text-align: left; white-space: normal; }

.legend bdi { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
summary { margin: 12px 0; color: var(--accent); font-size: 13px; cursor: pointer; }
.legend { display: grid; grid-template-columns: 1fr 1fr; gap: 6px 16px; margin-top: 14px; font-size: 13px; cursor: default; }
.map:has([data-key]:is(:hover, :focus)) [data-class] { opacity: .08; }

@media (max-width: 860px) { .pair { grid-template-columns: 1fr; } }
@media (max-width: 520px) {
  .tiles { grid-template-columns: 1fr 1fr; }
  .chart { font-size: 15px; }
  table { font-size: 13px; }
  th, td { padding-inline: 5px; }
  .remark { white-space: nowrap; }
  .matrix bdi { display: none; }
}
@media print { body { background: none; } section { break-inside: avoid; } }
`;

/** Pointing at a class in the legend dims the others. That takes a selector for each class, and no script. */
export function styleSheet(classCount: number): string {
  const pointedAt = Array.from(
    { length: classCount },
    (_, index) => `.map:has([data-key="${index}"]:is(:hover, :focus)) [data-class="${index}"]`,
  );
  return `${RULES}${CHART_STYLE}${pointedAt.join(',\n')} { opacity: 1; }\n`;
}
