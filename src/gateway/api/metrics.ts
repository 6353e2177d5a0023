// Prometheus metrics, listed in docs/operating.md. No label is a device's name, so their number is bounded.
import { rollup } from 'd3-array';
import { Counter, Gauge, Registry } from 'prom-client';
import type { ProfileStatus, StatusMessage } from '../../protocol/status.ts';
import type { Ports } from '../network/network.ts';

type Reading = [labels: Record<string, string>, value: number | null | undefined];

export const METRICS_TYPE: string = Registry.PROMETHEUS_CONTENT_TYPE;

/** The counts live in the tasks' state, so each scrape copies them into a registry of its own. */
export function metricsOf(
  statuses: [task: string, status: StatusMessage][],
  { isConnected, counts }: Ports,
): Promise<string> {
  const registry = new Registry();
  function add(name: string, help: string, readings: Reading[]): void {
    const settings = { name, help, labelNames: Object.keys(readings[0]?.[0] ?? {}), registers: [registry] };
    const known = readings.filter((reading): reading is [Reading[0], number] => typeof reading[1] === 'number');
    if (known.length === 0) return;
    const metric = name.endsWith('_total') ? new Counter(settings) : new Gauge(settings);
    for (const [labels, value] of known) metric.inc(labels, value);
  }
  const byTask = (read: (status: StatusMessage) => number): Reading[] =>
    statuses.map(([task, status]) => [{ task }, read(status)]);
  const byTaskAnd = (label: string, read: (status: StatusMessage) => Record<string, Reading[1]>): Reading[] =>
    statuses.flatMap(([task, status]) =>
      Object.entries(read(status)).map(([key, value]): Reading => [{ task, [label]: key }, value]),
    );
  const byProfile = (read: (status: ProfileStatus) => Reading[1]): Reading[] =>
    byTaskAnd('profile', ({ profiles }) =>
      Object.fromEntries(Object.entries(profiles).map(([name, status]) => [name, read(status)])),
    );

  add('whittle_messages_total', 'Sample and label messages, by what became of them', byTaskAnd('outcome', outcomesOf));
  add(
    'whittle_refusals_total',
    'Refused messages of any route',
    byTaskAnd('reason', ({ refusals }) => refusals),
  );
  add(
    'whittle_gaps',
    'Messages that are missing by their seq',
    byTask(({ gaps }) => gaps),
  );
  add(
    'whittle_learned_total',
    'Labelled windows or vectors',
    byTask(({ learned }) => learned),
  );
  add(
    'whittle_pending',
    'Messages and examples not yet dealt with',
    byTask(({ pending }) => pending),
  );
  add(
    'whittle_examples',
    'Labelled windows or vectors of each class',
    byTaskAnd('class', ({ classes }) => classes),
  );
  add('whittle_warnings', 'Warnings in the status', byTaskAnd('code', warningsOf));
  add('whittle_drift_alarms_total', 'Drift alarms', byTaskAnd('kind', alarmsOf));
  add(
    'whittle_devices_online',
    'Devices that say that they are online',
    byTask(({ devices }) => devices.online),
  );
  add(
    'whittle_devices_behind',
    'Online devices that lack their release',
    byTask(({ devices }) => devices.behind),
  );
  add(
    'whittle_release',
    'The number of the current release',
    byProfile(({ release }) => release),
  );
  add(
    'whittle_release_bytes',
    'Its size',
    byProfile(({ bytes }) => bytes),
  );
  add(
    'whittle_release_score',
    'Its mean per-class recall on held-out examples',
    byProfile(({ score }) => score),
  );
  add(
    'whittle_release_new_device_score',
    'The same on devices that were held out whole',
    byProfile(({ newDeviceScore }) => newDeviceScore),
  );
  add(
    'whittle_release_canary',
    'The release that is with the canaries, or 0',
    byProfile(({ canary }) => canary?.release ?? 0),
  );
  add(
    'whittle_release_waiting',
    'The release that waits, or 0',
    byProfile(({ waiting }) => waiting ?? 0),
  );
  add(
    'whittle_releases_paused',
    '1 after a roll-back or a pin',
    byProfile(({ paused }) => Number(paused !== undefined)),
  );
  add('whittle_broker_up', '1 while the gateway has its broker', [[{}, Number(isConnected())]]);

  const byReason = (byName: Record<string, number>): Reading[] =>
    Object.entries(byName).map(([reason, count]) => [{ reason }, count]);
  add('whittle_broker_clients', 'Connections to the embedded broker', [[{}, counts.clientsConnected]]);
  add('whittle_connections_refused_total', 'Connections that it refused', byReason(counts.connectionsRefused));
  add('whittle_publishes_refused_total', 'Publishes that it refused', byReason(counts.publishesRefused));
  add('whittle_subscriptions_refused_total', 'Subscriptions that it refused', byReason(counts.subscriptionsRefused));
  add('whittle_broker_dropped_total', 'What it gave up at a limit', byReason(counts.dropped));
  add('whittle_requests_refused_total', 'HTTP requests that were refused', byReason(counts.requestsRefused));

  const { user, system } = process.cpuUsage();
  add('process_cpu_seconds_total', 'Processor time of all threads', [[{}, (user + system) / 1e6]]);
  add('process_resident_memory_bytes', 'Resident memory', [[{}, process.memoryUsage.rss()]]);
  add('process_start_time_seconds', 'When the process started', [[{}, performance.timeOrigin / 1000]]);
  return registry.metrics();
}

function outcomesOf({ accepted, rejected, duplicates, shed }: StatusMessage): Record<string, number> {
  return { accepted, rejected, duplicate: duplicates, shed };
}

function warningsOf({ warnings = [] }: StatusMessage): Record<string, number> {
  return Object.fromEntries(
    rollup(
      warnings,
      ({ length }) => length,
      ({ code }) => code,
    ),
  );
}

function alarmsOf({ drift }: StatusMessage): Record<string, number> {
  return { errors: drift.errors.alarms, inputs: drift.inputs.alarms };
}
