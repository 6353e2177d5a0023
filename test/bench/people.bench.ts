// How models do on people who taught them nothing, on three public data sets. docs/benchmarks.md describes the parts.
import { runParts } from './report.ts';

export default () => runParts(new URL('people/', import.meta.url));
