import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs, messageOf } from '@bx/contract';
import type { PrivateServer, Supervised } from './private-server.js';

const BACKOFF = { firstMs: 250, maxMs: 30_000 };

interface Recipe {
  name: string;
  url: string;
  launch: () => Supervised;
  readyLine: RegExp;
  stopSignal: NodeJS.Signals;
}

/** Starts a server, and starts it again whenever it dies before it is closed. */
export async function keepRunning(recipe: Recipe): Promise<PrivateServer> {
  const { name, url, launch, readyLine, stopSignal } = recipe;
  const closing = new AbortController();
  const { signal } = closing;
  const report = (news: string): void => {
    if (!signal.aborted) process.stderr.write(`bx: ${news}\n`);
  };
  let server = launch();
  await server.waitFor(readyLine);
  let { pid } = server;

  async function restart(): Promise<void> {
    for (let retries = 0; ; retries++) {
      await sleep(backoffMs(BACKOFF, retries), null, { signal }).catch(() => undefined);
      if (signal.aborted) return;
      try {
        server = launch();
        await server.waitFor(readyLine);
        pid = server.pid;
        return report(`The private ${name} is running again.`);
      } catch (error) {
        report(messageOf(error));
      }
    }
  }

  async function watch(): Promise<void> {
    while (!signal.aborted) {
      const status = await server.exited;
      report(`The private ${name} stopped (status ${status ?? 'unknown'}). Restarting it.`);
      await restart();
    }
  }

  const watching = watch();
  return {
    url,
    get pid() {
      return pid;
    },
    async close() {
      closing.abort();
      await server.stop(stopSignal);
      await watching;
    },
  };
}
