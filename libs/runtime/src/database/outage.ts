import { BxError, messageOf } from '@bx/contract';
import pg from 'pg';

/** SQLSTATEs that mean the server, not the query, is the trouble. 25006 is a write to a standby. */
const OUTAGE = /^(08|25006|28|3D|53|57|58)/;

/** The server was read-only when the transaction began, so nothing was done. */
export class ReadOnlyServer extends Error {
  constructor() {
    super('the server is read-only');
  }
}

export function outage(cause: unknown): BxError {
  const message = `Postgres is unavailable: ${messageOf(cause)}`;
  return new BxError('database_unavailable', message, { cause });
}

/** True if Postgres or the object store being down is behind this error, so the same work may succeed later. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof BxError)) return false;
  return (
    ['database_unavailable', 'storage_unavailable'].includes(error.code) || isOutage(error.cause)
  );
}

/** Whether the driver's error leaves the server and the connection as good as before. */
export function isQueryFault(error: unknown): boolean {
  // Postgres answered, with a JSON column that cannot be read. Asking again would not help.
  if (error instanceof SyntaxError) return true;
  return error instanceof pg.DatabaseError && !OUTAGE.test(error.code ?? '');
}
