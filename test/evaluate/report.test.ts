import { chromium } from 'playwright-core';
import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { expect, onTestFinished, test } from 'vitest';
import { LineChart } from '../../src/charts/line-chart.tsx';
import { renderReport } from '../../src/evaluate/report/report.tsx';
import { clusters, namesOf } from '../learn/clusters.ts';
import { needsProgram } from '../support/needs.ts';
import { evaluated } from './support.ts';

const MARKUP = `"'></title></svg><img src=x>&amp;`;

test('a logarithmic axis spaces equal ratios equally, and leaves out ticks that would collide', () => {
  const points = [100, 1, 10].map((x) => ({ x, y: x }));
  const x = { label: 'x', logarithmic: true, ticks: [1, 10, 11, 100], format: (value: number) => `#${value}` };
  const svg = renderToString(
    h(LineChart, { title: '', width: 460, height: 300, x, y: { label: 'y' }, series: [{ points }] }),
  );
  const [first, second, third] = [...svg.matchAll(/cx="([\d.]+)" cy="([\d.]+)"/g)].map((match) => match.map(Number));
  expect(second[1] - first[1]).toBeCloseTo(third[1] - second[1]);
  expect((third[2] - first[2]) / (second[2] - first[2])).toBeCloseTo(99 / 9, 1);
  expect(svg.match(/(?<=>)#\d+/g)).toEqual(['#1', '#10', '#100']);
});

test('one feature, and a budget that nothing fits, still draw', () => {
  const examples = clusters({ classCount: 2, featureCount: 1 });
  const html = renderReport(evaluated(examples, { budget: { maxBytes: 9, costs: { f0: 1 } } }), 'one');
  expect(html).toContain('nothing fits: no model of 2 classes fits in 9 bytes');
  expect(html).toContain('One lane for each class');
  expect(html).not.toMatch(/NaN|Infinity|undefined/);
});

test('in Chromium, names stay text, nothing is fetched, and 20 long classes fit a phone', async (context) => {
  const executablePath = needsProgram(context, 'chromium');
  const examples = clusters({ classCount: 20, perClass: 9, featureCount: 20 }).map((example) => ({
    ...example,
    label: `${example.label}${MARKUP}${'long'.repeat(12)}`,
  }));
  const names = namesOf(20).map((name) => name + MARKUP);
  const budget = { features: 20, costs: { [names[0]]: 1 } };
  const html = renderReport(evaluated(examples, { space: { names }, budget }), MARKUP);

  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 360, height: 700 } });
  const noise: string[] = [];
  page.on('request', (request) => noise.push(request.url()));
  page.on('console', (message) => noise.push(message.text()));
  await page.setContent(html);

  expect(await page.locator('h1').textContent()).toBe(MARKUP);
  expect(await page.locator('.matrix bdi').first().textContent()).toBe(examples[0].label);
  expect(await page.locator('img, script').count()).toBe(0);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  expect(noise).toEqual([]);

  await page.locator('[data-key="3"]').focus();
  const opacityOf = (index: number) =>
    page.evaluate(`getComputedStyle(document.querySelector('[data-class="${index}"]')).opacity`);
  expect([await opacityOf(3), await opacityOf(4)]).toEqual(['1', '0.08']);
});
