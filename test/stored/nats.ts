import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished, type TestContext } from 'vitest';
import { freePort } from '../support/gateway.ts';
import { needsProgram } from '../support/needs.ts';
import { writeFile } from '../support/recordings.ts';

/** One server on a folder that holds its `nats.conf` and its streams. Alone, it has no leaders to elect. */
export async function startNats(context: TestContext, folder: string) {
  const program = needsProgram(context, 'nats-server');
  const mqttPort = await freePort();
  const config = readFileSync(join(folder, 'nats.conf'), 'utf8').replaceAll('MQTT_PORT', `${mqttPort}`);
  const args = ['-c', writeFile(folder, 'running.conf', config)];
  const child = spawn(program, args, { cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] });
  const exited = once(child, 'exit');
  const stop = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    await exited;
  };
  onTestFinished(() => stop('SIGKILL'));
  const log: string[] = [];
  for await (const line of createInterface(child.stderr)) {
    log.push(line);
    if (!line.endsWith('Server is ready')) continue;
    child.stderr.resume();
    const [, address] = log.join('\n').match(/client connections on (\S+)/);
    return { nats: `nats://${address}`, mqtt: `mqtt://127.0.0.1:${mqttPort}`, stop };
  }
  throw new Error(`nats-server ended before it was ready:\n${log.join('\n')}`);
}
