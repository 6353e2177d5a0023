import { render } from 'preact';
import { CHART_STYLE } from '../charts/style.ts';
import { App } from './app.tsx';
import './styles/base.css';
import './styles/layout.css';
import './styles/controls.css';
import './styles/charts.css';
import './styles/recordings.css';

// The content security policy forbids a <style> element, and allows a constructed sheet.
const chartSheet = new CSSStyleSheet();
chartSheet.replaceSync(CHART_STYLE);
document.adoptedStyleSheets = [chartSheet];

render(<App />, document.getElementById('app') as HTMLElement);
