// `whittle-edge`. Whatever is exported here is promised for good.
export { type Budget, CompactionError } from './compact/compact.ts';
export type { GatewayConfig, SignalConfig } from './gateway/config/schema.ts';
export { createGateway, type Gateway, type GatewayOptions } from './gateway/gateway.ts';
export type { GatewayRelease } from './gateway/service/releases.ts';
export type { GatewayPrediction, GatewayStatus } from './gateway/service/service.ts';
export { createLearner, type LearnerOptions, restoreLearner } from './learn/create.ts';
export type { Learner, LearnerSnapshot } from './learn/learner.ts';
export { fromMatrices } from './learn/mixture/matrices.ts';
export type { Dissimilarity } from './learn/mixture/recipes.ts';
export { type CompactOptions, compact, cutWindows, extractFeatures, featureNames } from './library.ts';
export { learnWith, predictWith, type Sample, type SampleWindow } from './pipeline/operators.ts';
export type { CommandMessage } from './protocol/commands.ts';
export type { ReloadReport } from './protocol/reload.ts';
