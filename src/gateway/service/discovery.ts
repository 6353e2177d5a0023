// The entities that Home Assistant makes of a device, as its MQTT discovery describes them.
import { BACKGROUND } from '../../model/detector.ts';
import { type TaskAddress, topicOf } from '../../protocol/topics.ts';

export interface Offer {
  classes: string[];
  /** What the select offers beside the classes. */
  labels: string[];
  hasEvents: boolean;
}

export const COMPONENTS = ['sensor', 'event', 'select'] as const;
type Component = (typeof COMPONENTS)[number];

const NO_LABEL = '(no label)';

/**
 * Home Assistant refuses an entity without options, so those are left out. The templates are constants: no name of a class
 * or a device is ever part of one.
 */
export function entitiesOf(
  address: TaskAddress,
  device: string,
  { classes, labels, hasEvents }: Offer,
): Partial<Record<Component, object>> {
  const id = `${nodeOf(address)}__${idOf(device)}`;
  const shared = {
    availability: [
      { topic: topicOf(address, 'status'), value_template: "{{ 'online' if value_json.online else 'offline' }}" },
    ],
    device: { identifiers: [`${idOf(address.prefix)}__${idOf(device)}`], name: device },
    origin: { name: 'Whittle' },
  };
  const sensor = {
    name: address.task,
    unique_id: id,
    device_class: 'enum',
    options: classes,
    state_topic: stateTopicOf(address, device),
    value_template: '{{ value_json.label }}',
    ...shared,
  };
  const event = {
    name: address.task,
    unique_id: `${id}__event`,
    event_types: classes.filter((label) => label !== BACKGROUND),
    state_topic: topicOf(address, 'events', device),
    value_template:
      "{{ {'event_type': value_json.label, 'confidence': value_json.confidence, 'count': value_json.count} | to_json }}",
    qos: 1,
    ...shared,
  };
  const select = {
    name: `${address.task} label`,
    unique_id: `${id}__label`,
    entity_category: 'config',
    options: [...new Set([NO_LABEL, ...classes, ...labels])],
    command_topic: topicOf(address, 'labels', device),
    command_template: `{{ {'label': none if value == '${NO_LABEL}' else value} | to_json }}`,
    qos: 1,
    ...shared,
  };
  return {
    ...(!hasEvents && classes.length > 0 && { sensor }),
    ...(hasEvents && event.event_types.length > 0 && { event }),
    ...(select.options.length > 1 && { select }),
  };
}

export function configTopicOf(prefix: string, component: string, address: TaskAddress, device: string): string {
  return `${prefix}/${component}/${nodeOf(address)}/${idOf(device)}/config`;
}

export function stateTopicOf({ prefix, task }: TaskAddress, device: string): string {
  return `${prefix}/${task}/state/${device}`;
}

function nodeOf({ prefix, task }: TaskAddress): string {
  return `${idOf(prefix)}__${idOf(task)}`;
}

/** Discovery topics allow only letters, digits, "_" and "-". Escaping the rest keeps different names apart. */
function idOf(name: string): string {
  return name.replace(/[^a-z\d-]/gi, (character) => `_${character.charCodeAt(0).toString(16)}`);
}
