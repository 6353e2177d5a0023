import { z } from 'zod';
import { section } from '../config/parts.ts';

export const limitsSchema = section({
  /** For each device of each task. */
  messagesPerSecond: z.number().min(1).default(50_000),
  /** Above the 65,535 that a broker may leave unacknowledged, so that one which waits is slowed and loses nothing. */
  queuedMessages: z.int().min(1).default(100_000),
  /** Of messages that wait for their acknowledgements. It is reached before the log is full. */
  queuedMegabytes: z.number().positive().default(128),
  /** On a cluster: what each task's logs reserve on every server. */
  logMegabytes: z.number().positive().default(512),
}).prefault({});

export type Limits = z.output<typeof limitsSchema>;
