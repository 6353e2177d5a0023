/** What a reload did to each task, by name. It is the answer to `POST /api/reload`. */
export interface ReloadReport {
  added: string[];
  changed: ChangedTask[];
  removed: string[];
  /** The gateway's own keys that have a new value, such as `limits.queuedMessages`. */
  settings: string[];
}

export interface ChangedTask {
  task: string;
  /** The keys that differ, other than `profiles`. */
  keys: string[];
  profiles: { added: string[]; changed: string[]; removed: string[] };
}

export function isUnchanged({ added, changed, removed, settings }: ReloadReport): boolean {
  return added.length + changed.length + removed.length + settings.length === 0;
}
