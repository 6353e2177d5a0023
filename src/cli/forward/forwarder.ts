// Tells from a port's bytes which kind of board is on it, and hands them to that.
import { counted } from '../../charts/numbers.ts';
import type { InputsMessage } from '../../protocol/messages.ts';
import { type Piece, Splitter } from '../../protocol/serial.ts';
import type { Board, Surroundings } from './board.ts';
import type { Opening } from './port.ts';
import { PrintingBoard } from './printing-board.ts';
import { RuntimeBoard } from './runtime-board.ts';

const TICK_MS = 250;
/** A port that has given no sample for this long since it was opened is complained of. */
const PATIENCE_MS = 5000;
/** A line that comes this soon after the port is opened may have begun before. */
const OPENING_MS = 200;
/** A line is noisy when it has damaged this many frames, and this share of them. */
const NOISY_FRAMES_MIN = 10;
const NOISY_SHARE = 0.02;
/** What the decoder makes of bytes that are no text, and what a wrong baud rate or UTF-16 is full of. */
const NOISE = /[\ufffd\0]/;

interface Stretch extends Opening {
  openedMs: number;
  pieceCount: number;
  noiseCount: number;
  samplesBefore: number;
  /** Once a sound frame has come, lines are only debug prints. */
  isFramed: boolean;
}

export class Forwarder {
  readonly #surroundings: Surroundings;
  readonly #printing: PrintingBoard;
  #runtime: RuntimeBoard | undefined;
  #damagedCount = 0;
  #turn: Promise<void> = Promise.resolve();
  /** Why the latest opening gave nothing to send, if so. */
  trouble: string | undefined;

  constructor(surroundings: Surroundings, inputs: InputsMessage) {
    this.#surroundings = surroundings;
    this.#printing = new PrintingBoard(surroundings, inputs);
  }

  get #boards(): Board[] {
    return this.#runtime ? [this.#printing, this.#runtime] : [this.#printing];
  }

  get droppedCount(): number {
    return this.#boards.reduce((sum, { delivery }) => sum + delivery.dropped, 0);
  }

  /** Resolves when the opening ends. Standard input waits for the gateway. A port cannot, so its oldest messages give way. */
  async follow(opening: Opening, stop: AbortSignal): Promise<void> {
    const { screen } = this.#surroundings;
    const samplesBefore = this.#printing.counts.samples;
    const stretch = { ...opening, openedMs: Date.now(), pieceCount: 0, noiseCount: 0, samplesBefore, isFramed: false };
    const splitter = new Splitter();
    const timer = setInterval(() => this.#inTurn(() => this.#tick(stretch)).catch(() => {}), TICK_MS);
    try {
      for await (const chunk of opening.chunks) {
        const arrivedMs = Date.now();
        await this.#inTurn(() => this.#takeAll(splitter.push(chunk), arrivedMs, stretch));
        if (!opening.write) await this.#ready(stop);
      }
      // A port's last line was cut off, but a file's may simply lack its end.
      if (!opening.write) await this.#inTurn(() => this.#takeAll(splitter.endLine(), Date.now(), stretch));
    } finally {
      clearInterval(timer);
    }
    for (const board of this.#boards) await this.#inTurn(() => board.unplug());
    this.trouble = this.#troubleOf(stretch);
    screen.forgetPrediction();
  }

  async flush(): Promise<void> {
    await Promise.all(this.#boards.map((board) => board.flush()));
  }

  async close(): Promise<void> {
    await Promise.all(this.#boards.map((board) => board.close()));
  }

  summary(): string {
    const { samples, skippedLines } = this.#printing.counts;
    const frames = this.#runtime?.counts.frames;
    const delivered = this.#boards.reduce((sum, { delivery }) => sum + delivery.delivered, 0);
    const parts = [
      (samples > 0 || !frames) && `Read ${counted(samples, 'sample')}, and skipped ${counted(skippedLines, 'line')}.`,
      frames && `Read ${counted(frames, 'frame')}, and lost ${this.#damagedCount} to noise.`,
      `The gateway acknowledged ${counted(delivered, 'message')}.`,
      this.droppedCount > 0 && `${counted(this.droppedCount, 'more was', 'more were')} never acknowledged.`,
    ];
    return parts.filter(Boolean).join(' ');
  }

  /** Racing one long-lived promise instead would keep a reaction on it for every chunk. */
  async #ready(stop: AbortSignal): Promise<void> {
    if (stop.aborted) return;
    let release = (): void => {};
    await new Promise<void>((resolve) => {
      release = resolve;
      stop.addEventListener('abort', release);
      void Promise.all(this.#boards.map((board) => board.ready())).then(() => resolve());
    });
    stop.removeEventListener('abort', release);
  }

  /** A tick must not fall into the middle of a chunk. A failure stays, and ends the next chunk too. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    this.#turn = this.#turn.then(work);
    return this.#turn;
  }

  async #tick(stretch: Stretch): Promise<void> {
    if (stretch.isFramed) return;
    await this.#printing.tick(Date.now());
    const trouble = Date.now() - stretch.openedMs > PATIENCE_MS && this.#troubleOf(stretch);
    if (trouble) this.#surroundings.screen.warn(`nothing is sent yet: ${trouble}`);
  }

  async #takeAll(pieces: Iterable<Piece>, arrivedMs: number, stretch: Stretch): Promise<void> {
    for (const piece of pieces) {
      const mayBeCut =
        stretch.pieceCount++ === 0 && stretch.write !== undefined && arrivedMs - stretch.openedMs < OPENING_MS;
      const isNoise = piece.type === 'damaged' || (piece.type === 'line' && NOISE.test(piece.text));
      stretch.noiseCount += Number(isNoise);
      if (piece.type === 'frame') {
        await this.#takeFrame(piece, stretch);
      } else if (stretch.isFramed) {
        if (piece.type === 'damaged') this.#noteDamage();
        else if (!isNoise) this.#surroundings.screen.chatter(piece.text);
      } else if (piece.type === 'line' && !isNoise) {
        await this.#printing.take(piece.text, arrivedMs, mayBeCut);
      } else {
        this.#printing.counts.skippedLines++;
      }
    }
  }

  async #takeFrame({ kind, content }: Extract<Piece, { type: 'frame' }>, stretch: Stretch): Promise<void> {
    if (!stretch.isFramed) {
      stretch.isFramed = true;
      await this.#printing.giveWay();
      if (!stretch.write)
        this.#surroundings.screen.warn('no release can reach a board through standard input. Name its port');
    }
    this.#runtime ??= new RuntimeBoard(this.#surroundings);
    this.#runtime.take(kind, content, stretch.write);
  }

  #noteDamage(): void {
    const damaged = ++this.#damagedCount;
    if (damaged < NOISY_FRAMES_MIN || damaged < NOISY_SHARE * (damaged + (this.#runtime?.counts.frames ?? 0))) return;
    this.#surroundings.screen.warn(
      'noise on the line costs samples, so teaching takes longer. Try a lower baud rate or another cable',
    );
  }

  #troubleOf({ isFramed, samplesBefore, pieceCount, noiseCount, write }: Stretch): string | undefined {
    if (isFramed || this.#printing.counts.samples > samplesBefore) return undefined;
    if (pieceCount === 0)
      return write ? 'no line has come. Check that the sketch prints, and --baud' : 'no line has come';
    if (noiseCount > pieceCount / 2)
      return `what comes is not text. ${write ? "Set --baud to the sketch's" : 'Save it as UTF-8'}`;
    return this.#printing.trouble ?? 'too few lines are made of numbers';
  }
}
