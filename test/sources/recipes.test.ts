// Each recipe of the manual, as it stands there, with messages in the shape that its sender's documentation gives.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { resolveConfig } from '../../src/gateway/config/config.ts';
import { findSource } from '../../src/protocol/foreign/topics.ts';
import { translate } from '../../src/protocol/foreign/translate.ts';
import { startMosquittoWith, visit } from '../support/access.ts';
import { run, scratchFolder } from '../support/command.ts';
import { connectPeer, openGateway, serveIn } from '../support/gateway.ts';
import { needsProgram, ROOT } from '../support/needs.ts';

const MANUAL = readFileSync(join(ROOT, 'docs/configuration.md'), 'utf8');
const GRAVITY = 9.80665;

/** The first configuration under a heading. */
const recipeOf = (heading) => parse(MANUAL.match(new RegExp(`^#+ ${heading}\\n.*?\`\`\`yaml\\n(.*?)\`\`\``, 'ms'))[1]);
const bytesOf = (message) => Buffer.from(typeof message === 'string' ? message : JSON.stringify(message));

/** The device, and what the message adds up to in each of the task's channels. */
function read(tasks, topic, message) {
  const context = { ...findSource(resolveConfig({ tasks }).tasks[0].sources, topic), nowMs: 1.7e12 };
  const [{ device, points }] = translate(bytesOf(message), context, 1e9);
  const sums = [];
  for (const { term, value } of points) sums[term.channel] = (sums[term.channel] ?? 0) + value;
  return [device, ...sums.map((sum) => Number(sum.toFixed(2)))];
}

const reading = (name, x, y, z) => ({ name, time: 1698501144401773000, accuracy: 3, values: { z, y, x } });
const upload = (sender) => ({
  protected: { ver: 'v1', alg: 'none' },
  signature: '0'.repeat(64),
  payload: {
    ...sender,
    interval_ms: 16,
    sensors: [...'XYZ'].map((axis) => ({ name: `acc${axis}`, units: 'm/s2' })),
    values: [[0.1, -0.2, 9.8]],
  },
});

test.for([
  {
    sender: 'Tasmota',
    heading: 'Sources',
    topic: 'tele/tasmota_5A1B2C/SENSOR',
    message: {
      Time: '2024-03-09T17:10:25',
      ENERGY: { Total: 3.185, Period: 7, Power: 85, Factor: 0.61, Voltage: 231, Current: 0.6 },
      MPU6050: { Temperature: 27.7, AccelXAxis: -8192, AccelYAxis: 0, AccelZAxis: 14189 },
      TempUnit: 'C',
    },
    expected: ['tasmota_5A1B2C', 85, -0.5],
  },
  {
    sender: 'Zigbee2MQTT',
    heading: 'Sources',
    topic: 'zigbee2mqtt/washer',
    message: { child_lock: 'UNLOCK', current: 0.6, energy: 3.19, linkquality: 120, power: 85, state: 'ON' },
    expected: ['washer', 85],
  },
  {
    sender: 'ESPHome',
    heading: 'Bare numbers',
    topic: 'well-pump/sensor/current/state',
    message: '4.25',
    expected: ['well-pump', 4.25],
  },
  {
    sender: 'SenML',
    heading: 'SenML',
    topic: 'senml/hall',
    message: [
      { bn: 'urn:dev:ow:10e2:', n: 'temperature', u: 'K', v: 296.25 },
      { n: 'humidity', u: '%RH', v: 41 },
      { n: 'occupancy', vb: true },
    ],
    expected: ['urn:dev:ow:10e2', 23.1, 41],
  },
  ...['mqtt', 'websocket'].map((port) => ({
    sender: `Sensor Logger over ${port}`,
    heading: 'Sensor Logger',
    port,
    topic: 'sensor-logger',
    message: {
      ...{ messageId: 0, sessionId: 'first', deviceId: 'phone', userId: '' },
      payload: [
        reading('accelerometer', GRAVITY / 2, 0, 0),
        reading('gravity', 0, 0, GRAVITY),
        reading('gyroscope', 0, 0, 0.25),
      ],
    },
    expected: ['phone', 0.5, 0, 1, 0.25],
  })),
  {
    sender: "Edge Impulse's phone client",
    heading: 'Edge Impulse',
    topic: 'uploads/circle.1.json',
    message: upload({ device_name: 'phone', device_type: 'MOBILE_CLIENT' }),
    expected: ['phone', 0.1, -0.2, 9.8],
  },
  {
    sender: "Edge Impulse's uploader",
    heading: 'Edge Impulse',
    topic: 'uploads/circle.2.json',
    message: upload({ device_type: 'EDGE_IMPULSE_UPLOADER' }),
    expected: ['EDGE_IMPULSE_UPLOADER', 0.1, -0.2, 9.8],
  },
])('the recipe reads $sender', async ({ heading, port = 'mqtt', topic, message, expected }) => {
  const { tasks, ...network } = recipeOf(heading);
  expect(read(tasks, topic, message)).toEqual(expected);

  const { addresses } = await openGateway(tasks, { ...network, host: '127.0.0.1' });
  const peer = await connectPeer(addresses[port], Object.keys(tasks)[0]);
  await peer.client.publishAsync(topic, bytesOf(message));
  await peer.settled({ accepted: 1, rejected: 0 });
});

test.for([
  { sent: '%', value: 0.5, wanted: '%', expected: 50 },
  { sent: '%', value: 0.5, wanted: '/', expected: 0.5 },
  { sent: '/100', value: 50, wanted: '/', expected: 0.5 },
  { sent: '%RH', value: 50, wanted: '%', expected: 50 },
  { sent: '%', meant: '%', value: 50, wanted: '/', expected: 0.5 },
])("SenML's $value in $sent is $expected in $wanted", ({ sent, meant, value, wanted, expected }) => {
  const sources = [{ topic: 'in', format: 'senml', channels: { level: { unit: meant } } }];
  const tasks = { t: { vector: { names: ['level'], units: { level: wanted } }, sources } };
  expect(read(tasks, 'in', [{ n: 'tank:level', u: sent, v: value }])).toEqual(['tank', expected]);
});

test("the recipe for Home Assistant logs in to a Mosquitto that, like Home Assistant's, asks for it", async (context) => {
  const recipe = recipeOf('Home Assistant');
  const folder = scratchFolder();
  const login = { username: recipe.brokerLogin.username, password: 'a long password' };
  const users = join(folder, 'users');
  await run(needsProgram(context, 'mosquitto_passwd'), ['-c', '-b', users, login.username, login.password]);
  const broker = `mqtt://127.0.0.1:${await startMosquittoWith(context, [`password_file ${users}`])}`;
  writeFileSync(join(folder, recipe.brokerLogin.passwordFile), `${login.password}\n`);
  writeFileSync(join(folder, 'whittle.yaml'), stringify({ ...recipe, broker }));
  await serveIn(folder, scratchFolder());

  const homeAssistant = await visit(broker, { ...login, protocolVersion: 5 });
  await homeAssistant.subscribe('homeassistant/#');
  for (const power of [1, 2]) {
    await homeAssistant.send('whittle/washer/samples/plug', JSON.stringify({ features: [power, 0], label: 'idle' }));
  }
  await expect.poll(homeAssistant.topics).toContain('homeassistant/sensor/whittle__washer/plug/config');
});
