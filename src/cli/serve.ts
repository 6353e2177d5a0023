import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { pino } from 'pino';
import { readConfigFile, resolveConfig, type Settings, validate } from '../gateway/config/config.ts';
import type { GatewayConfig } from '../gateway/config/schema.ts';
import { type StartedGateway, startGateway } from '../gateway/gateway.ts';
import { brokerSchema, httpSchema, lanSchema, natsSchema } from '../gateway/network/schema.ts';
import { readStoredPlans } from '../gateway/state/open.ts';
import { wholeNumber } from './options.ts';
import { onTerminalClosed } from './terminal.ts';

interface ServeOptions {
  config?: string;
  state: string;
  mqttPort?: number;
  httpPort?: number;
  broker?: string;
  nats?: string;
  lan?: boolean;
  lanPort?: number;
}

const DEFAULT_FILE = 'whittle.yaml';
const BUILT_IN_TASK = {
  signal: { rate: 50, window: 128, hop: 64, channels: ['ax', 'ay', 'az', 'gx', 'gy', 'gz'] },
  profiles: { default: { features: 16, maxBytes: 1024 } },
};

export const serveCommand: Command = new Command('serve')
  .description('run the gateway: learn from streams, and release models to devices')
  .option('--config <file>', `the tasks, in YAML (default: ${DEFAULT_FILE}, or else one motion task, "har")`)
  .option('--state <folder>', 'where the gateway keeps what it has learned', 'whittle-state')
  .option('--mqtt-port <port>', "the embedded broker's TCP port (default: 1883)", wholeNumber(0, 65_535))
  .option('--http-port <port>', 'the port for HTTP and for MQTT over WebSocket (default: 8080)', wholeNumber(0, 65_535))
  .option('--broker <url>', 'use this broker in place of the embedded one')
  .option('--nats <urls>', 'be one worker of a cluster on these NATS servers')
  .option('--lan', 'open the dashboard and the phone page to the local network, over HTTPS')
  .option('--lan-port <port>', 'the port for that (default: 8443)', wholeNumber(0, 65_535))
  .action(serve);

async function serve(options: ServeOptions): Promise<void> {
  const { state, nats } = options;
  const logger = pino({ base: null, formatters: { level: (level) => ({ level }) } }, process.stderr);
  let file = findFile(options);

  /** A gateway with the built-in task takes up a file that has been written since, as a restart would. */
  async function reread(): Promise<Settings> {
    file ??= findFile(options);
    if (!file) throw new Error(`the gateway runs the built-in task, and there is no ${resolve(DEFAULT_FILE)} to read`);
    return withFlags(resolveConfig(await readConfigFile(file), file), options);
  }
  async function start(): Promise<{ gateway: StartedGateway; tasks: string[] }> {
    const settings = file ? await reread() : withFlags(resolveConfig(await builtInConfig(state, nats)), options);
    const gateway = await startGateway(settings, { state, logger, reread });
    return { gateway, tasks: settings.tasks.map(({ name }) => name) };
  }

  const starting = start();
  // One that comes during the start waits for it. The gateway logs a refusal.
  process.on('SIGHUP', () => void starting.then(({ gateway }) => gateway.reread()).catch(() => {}));
  const { gateway, tasks } = await starting;
  // Windows has no SIGTERM, and its service wrappers send Ctrl-C or Ctrl-Break.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGBREAK']) process.once(signal, () => void gateway.close());
  // A terminal that closes sends SIGHUP too, and the next line of the log finds it gone.
  onTerminalClosed(() => void gateway.close());
  logger.info(
    { ...gateway.addresses, publicKey: gateway.publicKey, config: file ?? 'built in', state, tasks },
    'ready',
  );
  // The link holds the token, so it goes to a person and never to a log.
  if (process.stdout.isTTY) console.log(`Dashboard: ${gateway.dashboard}`);
  await gateway.closed;
}

function findFile({ config }: ServeOptions): string | undefined {
  return config ?? (existsSync(DEFAULT_FILE) ? DEFAULT_FILE : undefined);
}

function withFlags(settings: Settings, { mqttPort, httpPort, broker, nats, lan, lanPort }: ServeOptions): Settings {
  settings.mqtt.port = mqttPort ?? settings.mqtt.port;
  settings.http = validate(httpSchema, { ...settings.http, ...(httpPort !== undefined && { port: httpPort }) }, 'http');
  if (broker !== undefined) settings.broker = validate(brokerSchema, broker, '--broker');
  if (nats !== undefined) settings.nats = validate(natsSchema, nats, '--nats');
  if (lan) settings.lan ??= lanSchema.parse({});
  if (settings.lan) settings.lan.port = lanPort ?? settings.lan.port;
  else if (lanPort !== undefined) throw new Error('--lan-port needs --lan, which opens that port');
  return settings;
}

/** A state folder keeps the format that it began with. A cluster's state is elsewhere, and may have begun with format 1. */
async function builtInConfig(state: string, nats: string | undefined): Promise<GatewayConfig> {
  const before = (await readStoredPlans(state)).find(({ name }) => name === 'har');
  const isNew = before === undefined && nats === undefined;
  return { tasks: { har: { ...BUILT_IN_TASK, format: isNew ? 2 : before?.format } } };
}
