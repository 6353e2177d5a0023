// `whittle-edge/device`. Whatever is exported here is promised for good.
export { ModelError } from '../../src/model/fields.ts';
export { loadModel, type Model, type Prediction, type Values } from '../../src/model/model.ts';
export type { ChangeMessage, EventMessage } from '../../src/protocol/history.ts';
export { connectDevice } from './device.ts';
export type { Device, DeviceEvents, DeviceOptions, Refusal, SlowChannel, Span, TimedPrediction } from './types.ts';
