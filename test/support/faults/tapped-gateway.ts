// A program: `whittle serve`, with a tape of every entry that its log has held, a wrong clock, and a checkpoint each second.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { serveCommand } from '../../../src/cli/serve.ts';
import { LocalLog } from '../../../src/gateway/runtime/local-log.ts';
import { Store } from '../../../src/store/store.ts';

const { tape, clockOffsetMs, sabotage } = JSON.parse(process.env.FAULTS);

const { checkpoint, stateOf } = Store.prototype;
Store.prototype.checkpoint = async function (position, save) {
  await this.commit();
  const entries = this.log.read(this.checkpointed, Infinity).filter((logged) => logged.position <= position);
  const file = join(tape, `${this.checkpointed}-${position}`);
  writeFileSync(`${file}.new`, serialize(entries));
  renameSync(`${file}.new`, `${file}.entries`);
  return checkpoint.call(this, position, save);
};

const { read } = LocalLog.prototype;
LocalLog.prototype.read = function () {
  this.limits.checkpointMs = 10_000;
  return read.call(this);
};

const [wallClock, stopwatch] = [Date.now, performance.now.bind(performance)];
Date.now = () => wallClock() + clockOffsetMs;
performance.now = () => 10 * stopwatch();

// Two ways to break the guarantee, which the audit has to notice.
if (sabotage === 'acknowledges before storing') {
  const { append } = LocalLog.prototype;
  LocalLog.prototype.append = async function (task, event) {
    if (event.type !== 'received') return append.call(this, task, event);
    setTimeout(() => append.call(this, task, event).catch(() => {}), 300);
    return 0;
  };
}
if (sabotage === 'forgets what it has seen') {
  Store.prototype.stateOf = function (task) {
    const real = stateOf.call(this, task);
    return { ...real, list: (section) => (section === 'devices' ? [] : real.list(section)) };
  };
}

await serveCommand.parseAsync();
