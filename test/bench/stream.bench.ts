// Life on a real stream.
import { runParts } from './report.ts';

export default () => runParts(new URL('stream/', import.meta.url));
