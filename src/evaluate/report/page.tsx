import type { ComponentChildren } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { quoted } from './parts.tsx';
import { styleSheet } from './style.ts';

interface Page {
  title: string;
  classCount: number;
  lead: string;
  main: ComponentChildren;
  footer: string;
}

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/** One HTML page that has no script and may load nothing. */
export function renderPage({ title, classCount, lead, main, footer }: Page): string {
  const page = (
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta http-equiv="Content-Security-Policy" content={POLICY} />
      <link rel="icon" href="data:," />
      <title>{title} · Whittle evaluation</title>
      <style dangerouslySetInnerHTML={{ __html: styleSheet(classCount) }} />
      <header>
        <p class="brand">
          <svg viewBox="0 0 20 16" aria-hidden="true">
            <path d="M0 2h20M0 8h13M0 14h6" />
          </svg>
          Whittle evaluation
        </p>
        <h1>{quoted(title)}</h1>
        <p class="lead">{lead}</p>
      </header>
      <main>{main}</main>
      <footer>{footer}</footer>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}
