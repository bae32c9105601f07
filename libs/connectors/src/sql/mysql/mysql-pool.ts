import type { SqlConnectorConfig } from '@bx/config';
import mysql from 'mysql2';
import { readTls } from '../../auth/tls.js';
import { CONNECT_TIMEOUT_MS } from '../database.js';

/** Of the address's own settings, only the socket and the wish for TLS are taken. */
export function connectionOptions({ sql, tls }: SqlConnectorConfig): mysql.ConnectionOptions {
  const url = new URL(sql.url.replace('@/', '@localhost/'));
  const wantsTls = [...url.searchParams].some(
    ([name, value]) => /^(use)?(ssl|tls)/i.test(name) && !/^(disabled?|false|0)$/i.test(value),
  );
  const secure = tls ? (readTls(tls) as mysql.SslOptions) : {};
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port) || undefined,
    socketPath: url.searchParams.get('socket') ?? url.searchParams.get('socketPath') ?? undefined,
    user: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    database: decodeURIComponent(url.pathname.slice(1)) || undefined,
    ssl:
      tls || wantsTls ? { ...secure, rejectUnauthorized: true, verifyIdentity: true } : undefined,
    connectTimeout: CONNECT_TIMEOUT_MS,
    connectAttributes: { program_name: 'bx' },
    // A server could otherwise ask for any of the proxy's files.
    flags: ['-LOCAL_FILES'],
    rowsAsArray: true,
    dateStrings: true,
    jsonStrings: true,
    supportBigNumbers: true,
    bigNumberStrings: true,
    // The server's own limit is shared by all its clients.
    maxPreparedStatements: 16,
  };
}

export function poolFor(options: mysql.ConnectionOptions, connectionLimit: number): mysql.Pool {
  const pool = mysql.createPool({ ...options, connectionLimit });
  // A broken connection is dropped, and the query that was using it reports the failure.
  pool.on('connection', (connection) => connection.on('error', () => undefined));
  return pool;
}

/** MySQL goes on with a query whose connection has closed, until it is told to stop. */
export function kill(options: mysql.ConnectionOptions, threadId: number): void {
  const connection = mysql.createConnection(options);
  connection.on('error', () => undefined);
  connection.query({ sql: `KILL ${threadId}`, timeout: CONNECT_TIMEOUT_MS }, () =>
    connection.end(),
  );
}
