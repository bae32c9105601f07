import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from 'node:sqlite';
import { describe } from '@jest/globals';
import { atEnd, scratchDir } from './scratch.js';

const installed = process.env.BX_TRYTON;

/** `npm test` installs Tryton. Without it the suite is skipped, unless CI is set. */
export function describeTryton(title: string, suite: () => void) {
  if (installed || process.env.CI) describe(title, suite);
  else describe.skip(`${title} (skipped: Tryton is not installed)`, suite);
}

/** Real Tryton, with its party and currency modules and no data. */
export async function startTryton() {
  const folder = scratchDir();
  const file = join(folder, 'erp.sqlite');
  copyFileSync(join(installed!, 'erp.sqlite'), file);
  const script = join(import.meta.dirname, 'serve_tryton.py');
  const server = spawn(join(installed!, 'bin/python'), ['-I', script], {
    stdio: ['pipe', 'pipe', 'inherit'],
    env: {
      TRYTOND_DATABASE__PATH: folder,
      TRYTOND_DATABASE_NAMES: 'erp',
      TZ: 'UTC',
      TRYTOND_LOGGING_LEVEL: '50',
    },
  });
  const closed = once(server, 'close');
  atEnd(() => server.kill() && closed);

  for await (const port of createInterface(server.stdout)) {
    const url = `http://127.0.0.1:${port}/erp`;
    const password = readFileSync(join(installed!, 'password'), 'utf8').trim();
    const db = new DatabaseSync(file, { timeout: 30_000 });
    atEnd(() => db.close());
    return {
      url,
      password,
      /** Tryton's own database. */
      sql: (text: string) =>
        db
          .prepare(text)
          .all()
          .map((row) => ({ ...row })),
      /** Calls a model's method as somebody at Tryton's own client would. */
      async call(method: string, ...params: unknown[]) {
        const response = await fetch(`${url}/rpc/`, {
          method: 'POST',
          headers: {
            'content-type': 'application/json',
            authorization: `Basic ${btoa(`admin:${password}`)}`,
          },
          body: JSON.stringify({ id: 1, method: `model.${method}`, params: [...params, {}] }),
        });
        const { result, error } = (await response.json()) as { result: number[]; error?: unknown };
        if (error) throw new Error(JSON.stringify(error));
        return result;
      },
    };
  }
  throw new Error('Tryton did not start');
}

export type Tryton = Awaited<ReturnType<typeof startTryton>>;
