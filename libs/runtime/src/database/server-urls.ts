import pg from 'pg';
import { outage, ReadOnlyServer } from './outage.js';

export const CONNECT_TIMEOUT_MS = 5000;

/** One URL for each server of `postgres://user@one:5432,two:5432/name`, which is libpq's form. */
export function serverUrls(url: string): string[] {
  const [, before, hosts = '', after] = /^(\w+:\/\/(?:[^/?]*@)?)([^/?]*)(.*)$/s.exec(url) ?? [];
  return hosts.includes(',') ? hosts.split(',').map((host) => `${before}${host}${after}`) : [url];
}

/** For a command that makes its own connection: the URL of the server that takes writes now. */
export async function primaryUrl(url: string): Promise<string> {
  const failures: unknown[] = [];
  for (const connectionString of serverUrls(url)) {
    const client = new pg.Client({ connectionString, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    client.on('error', () => undefined);
    try {
      await client.connect();
      const { rowCount } = await client.query(
        `SELECT WHERE current_setting('transaction_read_only') = 'off'`,
      );
      if (rowCount === 1) return connectionString;
      failures.push(new ReadOnlyServer());
    } catch (error) {
      failures.push(error);
    } finally {
      await client.end();
    }
  }
  throw outage(whyNone(failures));
}

/** A standby is expected among the servers, so what stopped another says more. */
export function whyNone(failures: unknown[]): unknown {
  return failures.find((failure) => !(failure instanceof ReadOnlyServer)) ?? failures[0];
}
