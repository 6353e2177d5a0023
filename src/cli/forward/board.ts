// What the two kinds of board have in common: one prints numbers, and the other runs the C runtime.
import type { MqttClient } from 'mqtt';
import type { RemoteTask } from '../remote-task.ts';
import type { Screen } from './screen.ts';

export interface BoardFlags {
  device: string;
  profile: string;
  rate?: number;
  columns?: string[];
}

export interface Surroundings {
  remote: RemoteTask;
  /** The device's own connection, which has its will. */
  client: MqttClient;
  flags: BoardFlags;
  screen: Screen;
}

export interface Board {
  /** Its messages to the gateway. */
  readonly delivery: { delivered: number; dropped: number };
  unplug(): Promise<void>;
  /** Resolves once no message is queued behind those on their way. */
  ready(): Promise<void>;
  /** Resolves once all are acknowledged. */
  flush(): Promise<void>;
  close(): Promise<void>;
}
