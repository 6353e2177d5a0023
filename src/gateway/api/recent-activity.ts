import { ignoreElements, type Observable, tap } from 'rxjs';
import type { Device } from '../../pipeline/ingest/devices.ts';
import type { Output } from '../../pipeline/pipeline.ts';
import type { Task } from '../../pipeline/task.ts';
import type { RefusalReport } from '../../protocol/api.ts';
import { Signals } from './signals.ts';

export interface RecentWindow {
  device: string;
  predicted: string;
  values: Float32Array;
}

interface Watched {
  task: Task;
  outputs$: Observable<Output>;
}

const WINDOWS_MAX = 60;
const REFUSALS_MAX = 50;
const NAME_SHOWN_MAX = 80;

/** Remembers what has just happened in a task, for whoever looks. None of it is stored. */
export class Lookout {
  /** The newest last. */
  readonly windows: RecentWindow[] = [];
  readonly refusals: RefusalReport[] = [];
  readonly signals: Signals;
  /** The latest prediction for each device, its own or the gateway's. It goes when the task forgets the device. */
  readonly predictions = new WeakMap<Device, { label: string; atMs: number }>();
  readonly #served: Watched;

  constructor(served: Watched) {
    this.#served = served;
    this.signals = new Signals(served.task);
  }

  watch(): Observable<never> {
    return this.#served.outputs$.pipe(
      tap((output) => this.#note(output)),
      ignoreElements(),
    );
  }

  #note(output: Output): void {
    const { devices, nowMs: atMs } = this.#served.task;
    switch (output.type) {
      case 'sampled':
        this.signals.note(output);
        break;
      case 'predicted': {
        const { device, prediction, values } = output;
        this.predictions.set(devices.get(device) as Device, { label: prediction.label, atMs });
        if (values) keep(this.windows, { device, predicted: prediction.label, values }, WINDOWS_MAX);
        break;
      }
      case 'reported':
        if (output.report.route !== 'up/prediction') break;
        this.predictions.set(output.device, { label: output.report.body.label, atMs });
        break;
      case 'refused': {
        const { reason, error } = output.error;
        keep(this.refusals, { atMs, device: output.device.slice(0, NAME_SHOWN_MAX), reason, error }, REFUSALS_MAX);
        break;
      }
      case 'answered':
        if (output.done?.command !== 'forget') break;
        this.signals.forget(output.done.device);
        this.predictions.delete(devices.get(output.done.device) as Device);
        this.windows.length = 0;
    }
  }
}

function keep<T>(latest: T[], item: T, countMax: number): void {
  if (latest.push(item) > countMax) latest.shift();
}
