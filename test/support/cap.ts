import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from 'node:sqlite';
import { describe } from '@jest/globals';
import { atEnd, scratchDir } from './scratch.js';

const installed = process.env.BX_CAP;

/** `npm test` installs CAP. Without it the suite is skipped, unless CI is set. */
export function describeCap(title: string, suite: () => void) {
  if (installed || process.env.CI) describe(title, suite);
  else describe.skip(`${title} (skipped: CAP is not installed)`, suite);
}

/** SAP's CAP server with cap/purchasing.cds. Both versions of OData show the same data. */
export async function startCap({ orders = 250 } = {}) {
  const file = join(scratchDir(), 'purchasing.sqlite');
  const script = join(import.meta.dirname, 'cap/server.mjs');
  const server = spawn(process.execPath, [script, installed!, file, String(orders)], {
    stdio: ['pipe', 'pipe', 'inherit'],
    env: { ...process.env, NODE_OPTIONS: '--no-warnings', NODE_ENV: 'development' },
  });
  const closed = once(server, 'close');
  atEnd(() => server.kill() && closed);

  const [url] = await Promise.race([once(createInterface(server.stdout), 'line'), closed]);
  if (typeof url !== 'string') throw new Error('CAP did not start');
  const db = new DatabaseSync(file, { timeout: 30_000 });
  atEnd(() => db.close());
  return {
    url,
    v4: `${url}/odata/v4/purchasing`,
    v2: `${url}/odata/v2/purchasing`,
    /** CAP's own database, whose tables are named like `Purchasing_Orders`. */
    sql: (text: string) =>
      db
        .prepare(text)
        .all()
        .map((row) => ({ ...row })),
  };
}

export type Cap = Awaited<ReturnType<typeof startCap>>;
