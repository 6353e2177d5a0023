// The task and the profile that a view is about.

import { colourOf } from '../charts/palette.ts';
import type { GatewayReport } from '../protocol/api.ts';
import type { CommandMessage, Outcome } from '../protocol/commands.ts';
import type { ProfileStatus, StatusMessage } from '../protocol/status.ts';
import { post } from './api.ts';
import { hrefOf, type Route } from './route.ts';

export interface Scope {
  gateway: GatewayReport;
  task: string;
  profile: string;
  device: string | undefined;
  status: StatusMessage;
  profileStatus: ProfileStatus;
  classes: string[];
  windowMs: number;
  /** Paths in the API. */
  taskPath: string;
  profilePath: string;
  colourOf(label: string): string;
  linkTo(route: Route): string;
  command(command: CommandMessage): Promise<Outcome>;
  pairPhone(): void;
}

export function scopeOf(task: string, gateway: GatewayReport, route: Route, pairPhone: () => void): Scope {
  const status = gateway.tasks[task];
  const profiles = Object.keys(status.profiles);
  const profile = profiles.find((name) => name === route.profile) ?? profiles[0];
  const classes = Object.keys(status.classes);
  const taskPath = `/tasks/${task}`;
  return {
    gateway,
    task,
    profile,
    device: route.device,
    status,
    profileStatus: status.profiles[profile],
    classes,
    windowMs: gateway.windowMs[task],
    taskPath,
    profilePath: `${taskPath}/profiles/${profile}`,
    colourOf: (label) => (classes.includes(label) ? colourOf(classes.indexOf(label)) : 'var(--muted)'),
    linkTo: (change) => hrefOf({ task, view: route.view, profile: route.profile, ...change }),
    command: (command) => post(`${taskPath}/commands`, command),
    pairPhone,
  };
}
