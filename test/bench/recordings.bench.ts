// What a gateway makes of its recordings, beside `whittle train` on the same samples of HAPT.
import { runParts } from './report.ts';

export default () => runParts(new URL('recordings/', import.meta.url));
