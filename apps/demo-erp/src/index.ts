import { createServer } from './http/server.js';
import { mesApi } from './mes/mes.api.js';
import { purchasingApi } from './purchasing/purchasing.api.js';
import { loadTables, tablesApi } from './tables/tables.api.js';
import { treasuryApi } from './treasury/treasury.api.js';

export interface DemoErpOptions {
  /** Defaults to 0, which takes any free port. */
  port?: number;
  /** Defaults to 127.0.0.1. */
  host?: string;
  /** Serves this folder's CSV files instead of the seeded purchasing data. */
  dataDir?: string;
  /** Maps each accepted bearer token to its tenant. */
  tokens?: Record<string, string>;
  /** Also accepts HS256 tokens signed with this secret. */
  jwtSecret?: string;
  /** The day that seeded dates and the `days` filters count back from. */
  today?: Date;
}

export interface DemoErp {
  url: string;
  close(): Promise<void>;
}

export async function startDemoErp(options: DemoErpOptions = {}): Promise<DemoErp> {
  const { port = 0, host = '127.0.0.1', dataDir, tokens, jwtSecret, today = new Date() } = options;

  const tables = dataDir === undefined ? undefined : await loadTables(dataDir);
  const apis = {
    '': tables ? tablesApi(tables) : purchasingApi(today),
    '/mes': mesApi(tables),
    '/treasury': treasuryApi(),
  };
  const server = createServer(apis, { tokens, jwtSecret });
  const url = await server.listen({ port, host });

  return { url, close: () => server.close() };
}
