// Follows a guide of docs/guides as a reader would, in an empty folder. A guide may hold only these code blocks:
//
//   yaml, js, csv   is written to the file named at the end of the paragraph before it, as in "Save this as `a.js`:"
//   sh              is run, and must succeed. `whittle serve`, in a block of its own, runs until the test ends
//   text            is what the sh block before it prints. "…" stands for any text, or on a line alone for any lines
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked, type Token } from 'marked';
import { expect, vi } from 'vitest';
import { COMMAND, run, scratchFolder } from '../support/command.ts';
import { serveIn } from '../support/gateway.ts';
import { ROOT } from '../support/needs.ts';

export const GUIDES = join(ROOT, 'docs/guides');
const DEFAULT_BROKER = 'mqtt://127.0.0.1:1883';
const SERVE = 'whittle serve';
const PATIENCE = { timeout: 60_000, interval: 100 };

type Step = { file: string; content: string } | { script: string; shown?: string };

export function stepsOf(markdown: string): Step[] {
  const tokens = marked.lexer(markdown).filter(({ type }) => type !== 'space');
  marked.walkTokens(tokens, (token: Token) => {
    if (token.type === 'html' || (token.type === 'code' && !tokens.includes(token)))
      throw new Error(`HTML or a nested block cannot be run: ${token.raw}`);
  });
  const steps: Step[] = [];
  for (const [at, token] of tokens.entries()) {
    if (token.type !== 'code') continue;
    const file = tokens[at - 1]?.raw.trim().match(/`([\w-]+\.\w+)`:$/)?.[1];
    const last = steps.at(-1);
    const awaitsOutput = last && 'script' in last && last.script !== SERVE && last.shown === undefined;
    if (token.lang === 'sh' && (token.text === SERVE || !token.text.includes(SERVE)))
      steps.push({ script: token.text });
    else if (token.lang === 'text' && awaitsOutput) last.shown = token.text;
    else if (file && ['yaml', 'js', 'csv'].includes(token.lang)) steps.push({ file, content: `${token.text}\n` });
    else throw new Error(`This block is not understood: ${token.raw}`);
  }
  return steps;
}

export function patternOf(shown: string): RegExp {
  const literal = (line: string) => line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/ +/g, ' +');
  const lines = shown
    .split('\n')
    .map((line) => (line === '…' ? '(.*\n)*' : `${literal(line).replaceAll('…', '.*')}\n`));
  return new RegExp(`^${lines.join('')}$`);
}

/** Points every client at the test's own gateway. While there is none, a client fails before it connects. */
function installCommands(folder: string): void {
  const commands = {
    whittle: `case $1 in replay) set -- "$@" --broker "mqtt://127.0.0.1:\${PORT:?}";;
      simulate) [[ " $* " = *" --out "* ]] || set -- "$@" --broker "mqtt://127.0.0.1:\${PORT:?}";; esac
      exec "${process.execPath}" "${COMMAND}" "$@"`,
    ...Object.fromEntries(
      ['mosquitto_pub', 'mosquitto_sub', 'mosquitto_rr'].map((name) => [
        name,
        `PATH=\${PATH#*:} exec timeout 30 ${name} "$@" -h 127.0.0.1 -p "\${PORT:?}"`,
      ]),
    ),
  };
  for (const [name, script] of Object.entries(commands))
    writeFileSync(join(folder, name), `#!/usr/bin/env bash\n${script}\n`, { mode: 0o755 });
}

/** `repeatable` matches the blocks that only look, which a reader would run again if they came too early. */
export async function follow(guide: string, repeatable?: RegExp) {
  const folder = scratchFolder();
  const commands = scratchFolder();
  installCommands(commands);
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/whittle-edge'));

  let gateway: Awaited<ReturnType<typeof serveIn>> | undefined;
  const outputs: { script: string; stdout: string }[] = [];

  function withOwnPorts(text: string): string {
    const own = gateway ? text.replaceAll(DEFAULT_BROKER, gateway.url) : text;
    if (/\b(1883|8080|8443|8883)\b/.test(own)) throw new Error(`This block names a default port: ${text}`);
    return own;
  }

  async function shell(script: string): Promise<string> {
    const port = gateway ? new URL(gateway.url).port : '';
    const variables = [`PATH=${commands}:${process.env.PATH}`, `PORT=${port}`, 'NO_COLOR=1'];
    const args = [...variables, 'bash', '-euo', 'pipefail', '-c', withOwnPorts(script)];
    const { code, stdout, stderr } = await run('env', args, { cwd: folder });
    expect(code, `${script}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }

  async function status() {
    const token = readFileSync(join(folder, 'whittle-state/operator-token'), 'utf8').trim();
    const url = new URL('/api/status', gateway.addresses.http);
    const answer = await fetch(url, { headers: { authorization: `Bearer ${token}` } });
    return Object.values((await answer.json()).tasks)[0];
  }

  async function check(script: string, shown?: string): Promise<void> {
    const stdout = await shell(script);
    if (shown !== undefined) expect(stdout, script).toMatch(patternOf(shown));
    outputs.push({ script, stdout });
  }

  for (const step of stepsOf(readFileSync(join(GUIDES, guide), 'utf8'))) {
    if (gateway) await expect.poll(async () => (await status()).pending).toBe(0);
    if ('file' in step) writeFileSync(join(folder, step.file), withOwnPorts(step.content));
    else if (step.script === SERVE) gateway = await serveIn(folder, 'whittle-state');
    else if (repeatable?.test(step.script)) await vi.waitFor(() => check(step.script, step.shown), PATIENCE);
    else await check(step.script, step.shown);
  }

  /** What the last block that holds this text printed. */
  function outputOf(text: string): string {
    const output = outputs.findLast(({ script }) => script.includes(text));
    if (!output) throw new Error(`No block of ${guide} holds "${text}"`);
    return output.stdout;
  }
  return { folder, shell, status, outputOf };
}
