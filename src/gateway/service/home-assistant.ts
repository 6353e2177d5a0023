// Shows each device's class in Home Assistant, as an enum sensor that it finds through MQTT discovery.
import { exhaustMap, ignoreElements, interval, merge, type Observable, tap } from 'rxjs';
import type { Output } from '../../pipeline/pipeline.ts';
import { ofType } from '../../pipeline/stages.ts';
import { encode } from '../../protocol/encoding.ts';
import { isName, type TaskAddress, topicOf } from '../../protocol/topics.ts';
import type { Link } from '../link.ts';

export interface HomeAssistantSettings {
  /** Home Assistant's discovery prefix. */
  prefix: string;
  /** Further devices get no sensor. */
  devicesMax: number;
}

export interface HomeAssistantContext {
  settings: HomeAssistantSettings;
  address: TaskAddress;
  link: Pick<Link, 'retain' | 'connected$'>;
  /** Fires when Home Assistant says that it is online. */
  births$: Observable<unknown>;
  classes(): string[];
}

interface Sensor {
  label: string;
  /** What the broker retains: the classes as JSON, and the state. Undefined when that is not known. */
  announced?: string;
  shown?: string | null;
}

/** A sensor changes at most this often, however fast its device predicts. */
const UPDATE_INTERVAL_MS = 250;

export function birthTopicOf({ prefix }: HomeAssistantSettings): string {
  return `${prefix}/status`;
}

export function showInHomeAssistant(
  outputs$: Observable<Output>,
  { settings, address, link, births$, classes }: HomeAssistantContext,
): Observable<never> {
  const sensors = new Map<string, Sensor>();
  const forgotten = new Set<string>();
  const configTopicOf = (device: string): string =>
    `${settings.prefix}/sensor/${nodeOf(address)}/${idOf(device)}/config`;

  function note(device: string, label: string): void {
    const sensor = sensors.get(device);
    if (sensor) sensor.label = label;
    else if (sensors.size < settings.devicesMax) sensors.set(device, { label });
  }

  function forgetWhatIsRetained(): void {
    for (const [device, { label }] of sensors) sensors.set(device, { label });
  }

  /** An empty message deletes a retained one, and Home Assistant then drops the sensor. */
  async function remove(device: string): Promise<void> {
    sensors.delete(device);
    const topics = [configTopicOf(device), stateTopicOf(address, device)];
    const cleared = await Promise.all(topics.map((topic) => link.retain(topic, new Uint8Array())));
    if (cleared.every(Boolean)) forgotten.delete(device);
  }

  async function update(): Promise<void> {
    await Promise.all([...forgotten].map(remove));
    const options = classes().sort();
    // Home Assistant refuses an enum without options.
    if (options.length === 0) return;
    const listed = JSON.stringify(options);
    const updates = [...sensors].map(async ([device, sensor]) => {
      if (sensor.announced !== listed) {
        if (!(await link.retain(configTopicOf(device), encode(discoveryOf(address, device, options), 'json')))) return;
        sensor.announced = listed;
      }
      // Null renders as "None", which is how a sensor says that its state is unknown.
      const label = options.includes(sensor.label) ? sensor.label : null;
      if (sensor.shown === label) return;
      if (await link.retain(stateTopicOf(address, device), encode({ label }, 'json'))) sensor.shown = label;
    });
    await Promise.all(updates);
  }

  return merge(
    outputs$.pipe(
      ofType('predicted'),
      tap(({ device, prediction }) => note(device, prediction.label)),
    ),
    // A device that runs its model may send nothing else.
    outputs$.pipe(
      ofType('reported'),
      tap(({ device, report }) => report.route === 'up/prediction' && note(device.name, report.body.label)),
    ),
    outputs$.pipe(
      ofType('answered'),
      tap(({ done }) => done?.command === 'forget' && isName(done.device) && forgotten.add(done.device)),
    ),
    merge(births$, link.connected$).pipe(tap(forgetWhatIsRetained)),
    interval(UPDATE_INTERVAL_MS).pipe(exhaustMap(update)),
  ).pipe(ignoreElements());
}

/** The templates are constants: no name of a class or a device is ever part of one. */
function discoveryOf(address: TaskAddress, device: string, options: string[]): object {
  return {
    name: address.task,
    unique_id: `${nodeOf(address)}__${idOf(device)}`,
    device_class: 'enum',
    options,
    state_topic: stateTopicOf(address, device),
    value_template: '{{ value_json.label }}',
    availability: [
      { topic: topicOf(address, 'status'), value_template: "{{ 'online' if value_json.online else 'offline' }}" },
    ],
    device: { identifiers: [`${idOf(address.prefix)}__${idOf(device)}`], name: device },
    origin: { name: 'Whittle' },
  };
}

function stateTopicOf({ prefix, task }: TaskAddress, device: string): string {
  return `${prefix}/${task}/state/${device}`;
}

function nodeOf({ prefix, task }: TaskAddress): string {
  return `${idOf(prefix)}__${idOf(task)}`;
}

/** Discovery topics allow only letters, digits, "_" and "-". Escaping the rest keeps different names apart. */
function idOf(name: string): string {
  return name.replace(/[^a-z\d-]/gi, (character) => `_${character.charCodeAt(0).toString(16)}`);
}
