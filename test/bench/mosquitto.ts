import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** Each run has a Mosquitto of its own, with no session or retained release from the one before. */
export async function withMosquitto<T>(
  program: string,
  { folder, queued }: { folder: string; queued: number },
  work: (url: string) => Promise<T>,
): Promise<T> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  const config = join(folder, 'mosquitto.conf');
  const settings = [
    `listener ${port} 127.0.0.1`,
    'allow_anonymous true',
    'set_tcp_nodelay true',
    `max_queued_messages ${queued}`,
  ];
  writeFileSync(config, `${settings.join('\n')}\n`);
  const child = spawn(program, ['-c', config], { stdio: ['ignore', 'ignore', 'pipe'] });
  try {
    for await (const line of createInterface(child.stderr)) if (line.endsWith('running')) break;
    child.stderr.resume();
    return await work(`mqtt://127.0.0.1:${port}`);
  } finally {
    child.kill();
  }
}
