// Shows each device's class, state or events in Home Assistant, with a select to label it by.
import { exhaustMap, ignoreElements, interval, merge, type Observable, tap } from 'rxjs';
import type { Output } from '../../pipeline/pipeline.ts';
import { ofType } from '../../pipeline/stages.ts';
import { encode } from '../../protocol/encoding.ts';
import { isName, type TaskAddress } from '../../protocol/topics.ts';
import type { Link } from '../link.ts';
import { COMPONENTS, configTopicOf, entitiesOf, stateTopicOf } from './discovery.ts';

export interface HomeAssistantSettings {
  /** Home Assistant's discovery prefix. */
  prefix: string;
  /** Further devices get no sensor. */
  devicesMax: number;
  /** The select offers these too, so that teaching can begin there. */
  labels?: string[];
}

export interface HomeAssistantContext {
  settings: HomeAssistantSettings;
  address: TaskAddress;
  link: Pick<Link, 'retain' | 'connected$'>;
  /** Fires when Home Assistant says that it is online. */
  births$: Observable<unknown>;
  classes(): string[];
  hasEvents: boolean;
  /** In a task with states, a device's steady one takes the place of its latest prediction. */
  stateOf?(device: string): string | undefined;
}

interface Sensor {
  label?: string;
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
  { settings, address, link, births$, classes, hasEvents, stateOf }: HomeAssistantContext,
): Observable<never> {
  const sensors = new Map<string, Sensor>();
  const forgotten = new Set<string>();
  const configOf = (component: string, device: string): string =>
    configTopicOf(settings.prefix, component, address, device);

  function note(device: string, label?: string): void {
    const sensor = sensors.get(device);
    if (sensor) sensor.label = label ?? sensor.label;
    else if (sensors.size < settings.devicesMax) sensors.set(device, { label });
  }

  function forgetWhatIsRetained(): void {
    for (const [device, { label }] of sensors) sensors.set(device, { label });
  }

  /** An empty message deletes a retained one, and Home Assistant then drops the sensor. */
  async function remove(device: string): Promise<void> {
    sensors.delete(device);
    const topics = [...COMPONENTS.map((component) => configOf(component, device)), stateTopicOf(address, device)];
    const cleared = await Promise.all(topics.map((topic) => link.retain(topic, new Uint8Array())));
    if (cleared.every(Boolean)) forgotten.delete(device);
  }

  async function update(): Promise<void> {
    await Promise.all([...forgotten].map(remove));
    const options = classes().sort();
    const listed = JSON.stringify(options);
    const updates = [...sensors].map(async ([device, sensor]) => {
      if (sensor.announced !== listed) {
        const entities = Object.entries(
          entitiesOf(address, device, { classes: options, labels: settings.labels ?? [], hasEvents }),
        );
        const retained = entities.map(([component, entity]) =>
          link.retain(configOf(component, device), encode(entity, 'json')),
        );
        if (!(await Promise.all(retained)).every(Boolean)) return;
        sensor.announced = listed;
      }
      if (hasEvents || options.length === 0) return;
      const current = stateOf ? stateOf(device) : sensor.label;
      // Null renders as "None", which is how a sensor says that its state is unknown.
      const label = options.find((option) => option === current) ?? null;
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
    outputs$.pipe(
      ofType('sampled'),
      tap(({ device }) => (hasEvents || settings.labels !== undefined) && note(device.name)),
    ),
    outputs$.pipe(
      ofType('occurred'),
      tap(({ device }) => note(device)),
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
