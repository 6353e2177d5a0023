// The demo's state folder. What a user teaches stays in it, and what the simulated fleet taught goes at each start.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { z } from 'zod';
import { Lifetime } from '../../gateway/lifetime.ts';
import { SILENT } from '../../gateway/link.ts';
import { stopListening } from '../../gateway/network/listen.ts';
import type { Addresses } from '../../gateway/network/network.ts';
import { readIfThere, writeWhole } from '../../gateway/state/files.ts';
import { loadTasks, openStore } from '../../gateway/state/open.ts';
import { storedPlans } from '../../gateway/state/plans.ts';
import type { Entry } from '../../pipeline/entries.ts';
import type { Store } from '../../store/store.ts';

const PORTS_FILE = 'demo-ports.json';
const HOSTS = { mqtt: '127.0.0.1', http: '127.0.0.1', lan: '0.0.0.0' };
/** The names of simulated wearers, pumps and wrists, and of HAPT's people. */
const FLEET_NAME = /^(simulated|simulated-pump|simulated-wrist|user)\d\d$/;

const port = z.int().min(0).max(65_535).default(0);
const portsSchema = z.object({ mqtt: port, http: port, lan: port });

/** 0 is any free port. */
export type DemoPorts = z.output<typeof portsSchema>;

/** Takes back what the fleet taught in the last run. Another gateway's folder is not the demo's to empty, and is refused. */
export async function claimFolder(folder: string, fleetTasks: string[]): Promise<void> {
  const lifetime = new Lifetime();
  try {
    const store = await openStore(folder, lifetime);
    const plans = storedPlans(store).map((plan) => ({ ...plan, start: undefined }));
    if ((await readIfThere(join(folder, PORTS_FILE))) === undefined) {
      if (plans.length > 0) throw new Error(`${folder} holds another gateway's state: give the demo its own --state`);
      return await writeWhole(join(folder, PORTS_FILE), '{}\n', 0o600);
    }
    const { tasks, log } = await loadTasks({ store, folder }, plans, { logger: SILENT });
    for (const task of fleetTasks) {
      const devices = tasks.find(({ plan }) => plan.name === task)?.devices.all() ?? [];
      const fleet = devices.map(({ name }) => name).filter((name) => FLEET_NAME.test(name));
      const forget = (device: string) => log.append(task, { type: 'command', command: { command: 'forget', device } });
      // Where a user's device has joined the fleet's task, its examples stay.
      await (fleet.length === devices.length ? eraseTask(store, task) : Promise.all(fleet.map(forget)));
    }
  } finally {
    await lifetime.end();
  }
}

/** The key of each of a task's records begins with its name. */
function eraseTask(store: Store<Entry>, task: string): Promise<void> {
  const records = store.contents().filter(([, key]) => Array.isArray(key) && key[0] === task);
  return store.apply(records.map(([table, key]) => [table, key, null]));
}

/** A browser keeps its pairing for one address and port, so the demo returns to the last ports, where they are free. */
export async function choosePorts(folder: string, opensLan: boolean): Promise<{ ports: DemoPorts; taken: number[] }> {
  const ports = await readPorts(folder);
  const taken: number[] = [];
  for (const name of opensLan ? (['mqtt', 'http', 'lan'] as const) : (['mqtt', 'http'] as const)) {
    if (ports[name] === 0 || (await isFree(HOSTS[name], ports[name]))) continue;
    taken.push(ports[name]);
    ports[name] = 0;
  }
  return { ports, taken };
}

/** A start without the port for phones keeps that port for the next one with it. */
export function keepPorts(folder: string, chosen: DemoPorts, { mqtt, http, lan }: Addresses): Promise<void> {
  const portOf = (url: string | undefined): number => Number(url ? new URL(url).port : 0);
  const ports: DemoPorts = { mqtt: portOf(mqtt), http: portOf(http), lan: portOf(lan) || chosen.lan };
  return writeWhole(join(folder, PORTS_FILE), `${JSON.stringify(ports)}\n`, 0o600);
}

async function readPorts(folder: string): Promise<DemoPorts> {
  const path = join(folder, PORTS_FILE);
  const text = (await readIfThere(path)) ?? '{}';
  try {
    return portsSchema.parse(JSON.parse(text));
  } catch {
    throw new Error(`${path} is not a list of ports: write {} in it to have new ones picked`);
  }
}

async function isFree(host: string, port: number): Promise<boolean> {
  const server = createServer();
  try {
    await once(server.listen(port, host), 'listening');
  } catch {
    return false;
  }
  await stopListening(server);
  return true;
}
