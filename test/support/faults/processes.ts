// The gateway and the broker of a fault run, as processes that can be killed.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';
import { findProgram, ROOT } from '../needs.ts';

export interface Running {
  /** Rejects if the process ends by itself first. */
  ready: Promise<void>;
  /** Gives its exit code. Rejects if it had ended by itself. */
  stop(signal: NodeJS.Signals): Promise<number | null>;
}

export class Processes {
  /** What the gateways logged as errors. */
  readonly errors: string[] = [];
  readonly #folder: string;
  readonly #children = new Set<ChildProcess>();

  constructor(folder: string) {
    this.#folder = folder;
    process.once('exit', () => void this.killAll());
  }

  /** As single files its programs start several times faster, which counts when they start hundreds of times. */
  async bundleGateway(): Promise<void> {
    copyFileSync(join(ROOT, 'package.json'), join(this.#folder, 'package.json'));
    symlinkSync(join(ROOT, 'node_modules'), join(this.#folder, 'node_modules'));
    await build({
      absWorkingDir: ROOT,
      entryPoints: {
        gateway: './test/support/faults/tapped-gateway.ts',
        'dist/src/gateway/compaction/worker': './src/gateway/compaction/worker.ts',
        'dist/src/store/examiner': './src/store/examiner.ts',
      },
      outdir: this.#folder,
      bundle: true,
      minifyWhitespace: true,
      platform: 'node',
      format: 'esm',
      external: ['lmdb', 'msgpackr-extract'],
      banner: {
        js: "const require = (await import('node:module')).createRequire(import.meta.url);",
      },
    });
  }

  startGateway(flags: string[], faults: object): Running {
    const env = { ...process.env, FAULTS: JSON.stringify(faults) };
    // It does not live long enough to earn back the optimising compiler's time.
    return this.#start(
      process.execPath,
      ['--no-opt', join(this.#folder, 'gateway.js'), ...flags],
      env,
      '"msg":"ready"',
    );
  }

  /** With the settings that docs/operating.md recommends. */
  startMosquitto(port: number): Running {
    const [config, data] = [join(this.#folder, 'mosquitto.conf'), join(this.#folder, 'mosquitto')];
    mkdirSync(data, { recursive: true });
    const settings = [
      `listener ${port} 127.0.0.1`,
      'allow_anonymous true',
      'set_tcp_nodelay true',
      'user root',
      'persistence true',
      `persistence_location ${data}/`,
      'autosave_interval 5',
      'max_queued_messages 0',
    ];
    writeFileSync(config, `${settings.join('\n')}\n`);
    return this.#start(findProgram('mosquitto'), ['-c', config], process.env, ' running');
  }

  async killAll(): Promise<void> {
    await Promise.all([...this.#children].map((child) => child.kill('SIGKILL') && once(child, 'exit')));
  }

  #start(program: string, args: string[], env: NodeJS.ProcessEnv, readySign: string): Running {
    const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
    this.#children.add(child);
    const exited = once(child, 'exit').finally(() => this.#children.delete(child));
    const said: string[] = [];
    const death = () => new Error(`${program} ended by itself:\n${said.slice(-20).join('\n')}`);
    const ready = new Promise<void>((resolve, reject) => {
      createInterface(child.stderr)
        .on('line', (line) => {
          said.push(line);
          if (line.includes('"level":"error"')) this.errors.push(line);
          if (line.includes(readySign)) resolve();
        })
        .on('close', () => reject(death()));
    });
    ready.catch(() => {});
    return {
      ready,
      async stop(signal) {
        if (!child.kill(signal)) throw death();
        return (await exited)[0];
      },
    };
  }
}

/** Below the range that the system hands out, where a reconnecting client could take it while its server is down. */
export async function steadyPort(): Promise<number> {
  for (;;) {
    const server = createServer().listen(10_000 + Math.floor(Math.random() * 20_000), '127.0.0.1');
    if (!(await once(server, 'listening').catch(() => false))) continue;
    const { port } = server.address() as AddressInfo;
    await new Promise((resolve) => server.close(resolve));
    return port;
  }
}
