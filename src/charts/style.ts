/** The rules for the charts that are HTML. A page defines --accent, --good, --bad, --muted and --rule. */
export const CHART_STYLE: string = `
.chart { display: block; width: 100%; }
.bars, .matrix { print-color-adjust: exact; }
.bars { display: grid; gap: 10px; font-size: .88rem; }
.bars li { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: 3px 12px; }
.bars b { color: var(--muted); font-weight: 400; }
.bars li::after {
  grid-column: 1 / -1; height: 5px; border-radius: 3px; content: "";
  background: linear-gradient(90deg, var(--colour) calc(var(--share) * 100%), var(--rule) 0);
}
.class { display: flex; gap: 7px; align-items: center; }
.class b { flex: none; min-width: 20px; padding: 0 2px; border: 2px solid; border-radius: 10px; font: 600 10px/16px system-ui, sans-serif; text-align: center; }
.scroller { overflow-x: auto; }
table.matrix { border-collapse: separate; border-spacing: 3px; }
.matrix :is(thead th, td) { padding: 8px 4px; text-align: center; }
.matrix tbody th { position: sticky; left: 0; width: 1%; padding: 0 6px 0 0; background: var(--paper); font-weight: 400; }
.matrix .class { width: max-content; max-width: min(30vw, 16em); }
table.matrix bdi { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.matrix tbody td {
  --colour: var(--good); min-width: 34px; border-radius: 5px;
  background: color-mix(in srgb, var(--colour) calc(3% + var(--strength, 0) * 42%), transparent);
}
.matrix td.margin { width: 4.5em; background: none; color: var(--muted); }
.matrix td.negative { --colour: var(--bad); }
@media (max-width: 620px) {
  table.matrix { border-spacing: 2px; font-size: .8rem; }
  .matrix tbody td { min-width: 24px; padding: 6px 2px; }
}
`;
