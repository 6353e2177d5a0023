import { Names } from './names.ts';

export interface ServerSettings {
  name: string;
  host: string;
  ports: { client: number; mqtt: number; route: number };
  /** The `host:port` at which each server of the cluster meets the others. */
  routes: string[];
  folder: string;
  partitions: number;
  prefix: string;
  /** Whether clients and servers must log in, with passwords from the server's environment. */
  isGuarded: boolean;
}

/** The configuration of one NATS server. */
export function serverConfig({
  name,
  host,
  ports,
  routes,
  folder,
  partitions,
  prefix,
  isGuarded,
}: ServerSettings): string {
  const names = new Names(prefix);
  const quoted = JSON.stringify;
  const mappings = names.mappings(partitions, ports.mqtt).map(([from, to]) => `  ${quoted(from)}: ${quoted(to)}`);
  return `server_name: ${quoted(name)}
listen: ${quoted(`${host}:${ports.client}`)}
# A release's decision may hold a model of 4 MB.
max_payload: 8MB
jetstream { store_dir: ${quoted(folder)} }
mqtt { listen: ${quoted(`${host}:${ports.mqtt}`)} }

cluster {
  name: ${quoted(names.root)}
  listen: ${quoted(`${host}:${ports.route}`)}
  routes: [${routes.map((route) => quoted(`nats://${route}`)).join(', ')}]
${isGuarded ? '  tls { cert_file: "server.pem", key_file: "server.key", ca_file: "ca.pem", verify: true }\n' : ''}}

# A device's name decides its partition. Every server must have the same number of them, for good.
mappings {
${mappings.join('\n')}
}
${isGuarded ? usersOf(names, prefix) : ''}`;
}

function usersOf({ root }: Names, prefix: string): string {
  const topics = `${prefix.replaceAll('/', '.')}.*`;
  const list = (subjects: string[]): string => subjects.map((subject) => JSON.stringify(subject)).join(', ');
  // No wildcard stands for these: NATS 2.9 lets a tab into a subject, which no worker can then read.
  const reports = ['hello', 'presence', 'release', 'prediction', 'event', 'change', 'chunk'].map(
    (kind) => `up.wrist-7.${kind}`,
  );
  const sends = ['samples.wrist-7', 'labels.wrist-7', ...reports].map((end) => `${root}-log.*.*.${end}`);
  const reads = [
    'models.*',
    'status',
    'inputs',
    'predictions.wrist-7',
    'events.wrist-7',
    'changes.wrist-7',
    'errors.wrist-7',
    'down.wrist-7.*',
  ];
  return `
authorization {
  users: [
    { user: worker, password: $WHITTLE_WORKER_PASSWORD }
    # One of these for each device. What it may publish is checked after the mapping.
    {
      user: wrist-7, password: $WRIST_7_PASSWORD, allowed_connection_types: [MQTT]
      permissions: {
        publish: { allow: [${list(sends)}], deny: [${list([`${root}-log.*.learner.>`])}] }
        subscribe: [${list([...reads.map((end) => `${topics}.${end}`), '$MQTT.sub.>'])}]
      }
    }
  ]
}
`;
}
