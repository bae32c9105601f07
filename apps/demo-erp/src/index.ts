import { createServer } from './http/server.js';
import { purchasingApi } from './purchasing/purchasing.api.js';
import { tablesApi } from './tables/tables.api.js';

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

  const api = dataDir === undefined ? purchasingApi(today) : await tablesApi(dataDir);
  const server = createServer(api, { tokens, jwtSecret });
  const url = await server.listen({ port, host });

  return { url, close: () => server.close() };
}
