import { KERNEL_BASE64 } from './binary.generated.ts';

type Routine = (...addressesAndNumbers: number[]) => number;

/** What assembly/index.ts exports. */
export type Routines = Record<
  | 'extract'
  | 'factorise'
  | 'solveForwards'
  | 'solveBackwards'
  | 'arrange'
  | 'contest'
  | 'cost'
  | 'measure'
  | 'step'
  | 'train'
  | 'combine'
  | 'gather'
  | 'moments'
  | 'addScatter'
  | 'project'
  | 'standardise'
  | 'accumulateSpreads',
  Routine
>;

export interface Memory {
  buffer: ArrayBuffer;
  grow(pages: number): void;
}

// TypeScript declares WebAssembly only together with the DOM.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Routines & { memory: Memory } };
};

/** The machine cannot run the kernel, whatever the data and the settings are. */
export class MachineError extends Error {}

const NO_SIMD =
  'this processor, or this Node, cannot run WebAssembly SIMD, with which Whittle learns. It takes an x86 with SSE4.1, or a ' +
  '64-bit ARM system. Give a virtual machine the host\'s processor type (QEMU and Proxmox: "host", not "kvm64")';
export const NO_MEMORY =
  'WebAssembly could not get its memory. Node reserves about 10 GB of addresses for each learner, though it uses few of them. ' +
  'If "ulimit -v" or LimitAS= limits addresses, lift that, or set NODE_OPTIONS=--disable-wasm-trap-handler';

let compiled: object | undefined;

/** The kernel, with a memory of its own. */
export function instantiate(): Routines & { memory: Memory } {
  try {
    compiled ??= new WebAssembly.Module(Uint8Array.from(atob(KERNEL_BASE64), (letter) => letter.charCodeAt(0)));
    return new WebAssembly.Instance(compiled).exports;
  } catch (cause) {
    throw new MachineError(cause instanceof RangeError ? NO_MEMORY : NO_SIMD, { cause });
  }
}
