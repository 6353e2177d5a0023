// Runs a device's release on its samples, in a task that detects events.
import { detect, detectsEvents, type EventModel, finishDetecting, stopWaiting } from '../../model/detection.ts';
import { createDetectorState, type DetectedEvent, type DetectorState } from '../../model/detector.ts';
import type { Bank } from '../../signal/bank.ts';
import { type Cutter, createCutter } from '../../signal/windows.ts';
import { modelOf } from '../running.ts';
import type { Device } from './devices.ts';
import { noteEvent, type Occurred } from './history/occurrences.ts';
import type { Ingest } from './ingest.ts';
import { cutFrame } from './recordings/cut.ts';
import type { RecordedFrame } from './recordings/frames.ts';

/** A release's way along one device's samples. Plain data, and part of the stored format. */
export interface Detection {
  /** A peak is reported by the model that found it, also once that is no release any more. */
  release: { number: number; bytes: Uint8Array };
  cutter: Cutter;
  state: DetectorState;
  /** The end of the latest window. */
  lastMs: number;
}

/** A sensor may fall silent as soon as it is still. A peak waits this long for its next frame, and one frame more. */
const SILENCE_MS = 1000;

export function detectIn(ingest: Ingest, device: Device, frame: RecordedFrame): Occurred[] {
  const release = ingest.predictor.releaseFor(device);
  const { channels } = (ingest.plan.space.bank as Bank).spec;
  const model = release && modelOf(release);
  const places = model?.inputs.columns.map((column) => channels.findIndex(({ name }) => name === column.name)) ?? [];
  if (!release || !model || !detectsEvents(model) || places.includes(-1)) return endDetection(ingest, device);

  const { spec } = model.inputs.bank;
  const isNew = device.detection?.release.number !== release.number;
  const occurred = isNew || (!frame.joins && frame.length > 0) ? endDetection(ingest, device) : [];
  if (isNew || !device.detection) {
    const { number, bytes } = release;
    device.detection = {
      release: { number, bytes },
      cutter: createCutter(spec),
      state: createDetectorState(),
      lastMs: 0,
    };
  }
  const { detection } = device;
  cutFrame(spec, detection.cutter, { ...frame, channels: places.map((place) => frame.channels[place]) }, (window) => {
    detection.lastMs = window.lastMs;
    occurred.push(...report(ingest, device, detect(model, detection.state, window)));
  });
  device.dueAtMs = detection.state.peak ? ingest.time.nowMs + SILENCE_MS + frame.length * frame.periodMs : undefined;
  return occurred;
}

/** Reports the peaks of the devices that have fallen silent. */
export function reportOverduePeaks(ingest: Ingest): Occurred[] {
  if (!ingest.plan.events) return [];
  return ingest.devices.dueInOrder(ingest.time.nowMs).flatMap((device) => {
    const occurred = endDetection(ingest, device, stopWaiting);
    ingest.devices.changed(device);
    return occurred;
  });
}

/** Reports the peak that waits for more windows, if there is one. */
function endDetection(ingest: Ingest, device: Device, end = finishDetecting): Occurred[] {
  const { detection } = device;
  if (!detection) return [];
  device.dueAtMs = undefined;
  const model = modelOf(detection.release) as EventModel;
  return report(ingest, device, end(model, detection.state, detection.lastMs));
}

function report(ingest: Ingest, device: Device, event: DetectedEvent | undefined): Occurred[] {
  return event ? noteEvent(ingest, device, event) : [];
}
