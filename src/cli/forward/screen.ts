// What the user of `forward` sees and types: the live prediction, and the label that holds.
import { createInterface, type Interface } from 'node:readline';
import { checkLabel } from '../../../devices/js/arguments.ts';
import { percent } from '../../charts/numbers.ts';
import { printable } from '../../recordings/errors.ts';

interface Prediction {
  label: string;
  confidence: number;
}

const WARNINGS_MAX = 100;
/** A board's own lines are shown up to this many in each period, and this long. */
const CHATTER = { linesMax: 10, periodMs: 10_000, characters: 160 };

export class Screen {
  /** The class of what is measured now. */
  label: string | null;
  readonly #keyboard: Interface | undefined;
  #isLive: boolean;
  readonly #warned = new Set<string>();
  #prediction: Prediction | undefined;
  #devicePredicts = false;
  #chatter = { sinceMs: -Infinity, count: 0 };

  /** Without `keyboard`, standard input is the board. */
  constructor(label: string | null, keyboard?: { classes(): string[]; interrupt(): void }) {
    this.label = label;
    this.#isLive = Boolean(keyboard && process.stdin.isTTY && process.stdout.isTTY);
    if (!keyboard) return;
    const completer = (start: string): [string[], string] => [
      keyboard.classes().filter((name) => name.startsWith(start)),
      start,
    ];
    this.#keyboard = createInterface({
      input: process.stdin,
      output: this.#isLive ? process.stdout : undefined,
      completer,
    });
    this.#keyboard.on('line', (line) => this.#relabel(line.trim() || null)).on('SIGINT', keyboard.interrupt);
    // At a terminal, Ctrl-D ends the command. A script's input may end at once.
    if (this.#isLive) this.#keyboard.on('close', keyboard.interrupt);
    if (this.#isLive) this.say('Type a class and Enter to teach it. Enter alone stops teaching, and Ctrl-C ends.');
  }

  say(message: string): void {
    this.#print(process.stderr, message);
  }

  /** Each text only once. */
  warn(message: string): void {
    if (this.#warned.has(message) || this.#warned.size >= WARNINGS_MAX) return;
    this.#warned.add(message);
    this.say(`warning: ${message}`);
  }

  chatter(line: string): void {
    if (performance.now() - this.#chatter.sinceMs > CHATTER.periodMs)
      this.#chatter = { sinceMs: performance.now(), count: 0 };
    if (this.#chatter.count++ < CHATTER.linesMax)
      this.say(`board: ${line.replaceAll('\t', ' ').slice(0, CHATTER.characters)}`);
  }

  /** By the device's own model. */
  predict(prediction: Prediction | undefined): void {
    this.#devicePredicts = true;
    this.#show(prediction);
  }

  /** Shown only for a device that makes none of its own. */
  predictAtGateway(prediction: Prediction | undefined): void {
    if (!this.#devicePredicts) this.#show(prediction);
  }

  event(label: string, count: number): void {
    this.#print(process.stdout, `${label} #${count}`);
  }

  /** While no samples come, the last prediction says nothing of the present. */
  forgetPrediction(): void {
    [this.#prediction, this.#devicePredicts] = [undefined, false];
  }

  close(): void {
    if (this.#isLive) process.stdout.write('\r\x1b[K');
    this.#isLive = false;
    this.#keyboard?.close();
  }

  #show(prediction: Prediction | undefined): void {
    if (typeof prediction?.label !== 'string') return;
    const hasChanged = prediction.label !== this.#prediction?.label;
    this.#prediction = prediction;
    if (this.#isLive) this.#prompt();
    else if (hasChanged) this.#print(process.stdout, describe(prediction));
  }

  #relabel(label: string | null): void {
    try {
      checkLabel(label, undefined);
      this.label = label;
      this.say(label === null ? 'Not teaching.' : `Teaching "${label}".`);
    } catch (error) {
      this.say((error as Error).message);
    }
  }

  #print(stream: NodeJS.WriteStream, text: string): void {
    if (this.#isLive) process.stdout.write('\r\x1b[K');
    stream.write(`${printable(text)}\n`);
    this.#prompt();
  }

  #prompt(): void {
    if (!this.#isLive) return;
    const parts = [
      this.#prediction ? describe(this.#prediction) : 'no prediction',
      this.label && `teaching ${this.label}`,
    ];
    this.#keyboard?.setPrompt(printable(`${parts.filter(Boolean).join(' | ')} > `));
    this.#keyboard?.prompt(true);
  }
}

function describe({ label, confidence }: Prediction): string {
  return `${label} ${percent(confidence, 0)}`;
}
