import type { Observable } from 'rxjs';
import type { Device } from '../../pipeline/ingest/devices.ts';
import type { Ingest } from '../../pipeline/ingest/ingest.ts';
import type { Output } from '../../pipeline/pipeline.ts';
import { Signals } from './signals.ts';

export interface RecentWindow {
  device: string;
  predicted: string;
  values: Float32Array;
}

const WINDOWS_MAX = 60;

/** Remembers what has just happened in a task, for whoever looks. None of it is stored. */
export class RecentActivity {
  /** The newest last. */
  readonly windows: RecentWindow[] = [];
  readonly signals: Signals;
  /** The latest prediction for each device, its own or the gateway's. It goes when the task forgets the device. */
  readonly predictions = new WeakMap<Device, { label: string; atMs: number }>();
  readonly #ingest: Ingest;

  constructor(ingest: Ingest, outputs$: Observable<Output>) {
    this.#ingest = ingest;
    this.signals = new Signals(ingest);
    outputs$.subscribe((output) => this.#note(output));
  }

  #note(output: Output): void {
    const {
      devices,
      time: { nowMs: atMs },
    } = this.#ingest;
    switch (output.type) {
      case 'sampled':
        this.signals.note(output);
        break;
      case 'predicted': {
        const { device, prediction, input } = output;
        this.predictions.set(devices.get(device) as Device, { label: prediction.label, atMs });
        if (input) keep(this.windows, { device, predicted: prediction.label, values: input.values }, WINDOWS_MAX);
        break;
      }
      case 'reported':
        if (output.report.route !== 'up/prediction') break;
        this.predictions.set(output.device, { label: output.report.body.label, atMs });
        break;
      case 'answered':
        if (output.done?.command !== 'forget' && output.done?.command !== 'erase') break;
        this.signals.forget(output.done.device);
        this.predictions.delete(devices.get(output.done.device) as Device);
        this.windows.length = 0;
    }
  }
}

function keep<T>(latest: T[], item: T, countMax: number): void {
  if (latest.push(item) > countMax) latest.shift();
}
