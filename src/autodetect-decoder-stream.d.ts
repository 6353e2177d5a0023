// The package ships no types. It is pinned exactly, since the field that holds its guess is private.
declare module 'autodetect-decoder-stream' {
  import { Transform } from 'node:stream';
  export default class AutoDetectDecoderStream extends Transform {
    constructor(options: { defaultEncoding: string; consumeSize: number });
    readonly _detectedEncoding: string;
  }
}
