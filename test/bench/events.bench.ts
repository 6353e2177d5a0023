import { runParts } from './report.ts';

export default (): Promise<void> => runParts(new URL('events/', import.meta.url));
