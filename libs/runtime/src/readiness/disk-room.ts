// A full disk still serves reads, so these checks write.

import { randomUUID } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pg from 'pg';
import type { Database } from '../database/database.js';
import type { Check } from './readiness-checks.js';

const TRUSTED_FOR_MS = 2000;
const DISK_FULL = '53100';
const OVER_TEMP_FILE_LIMIT = '53400';

/**
 * Postgres cannot say how much room it has, and a row may fit in a page that is already there. So it
 * is made to spill half a megabyte to a file beside its tables, which needs no right and leaves nothing.
 */
export function roomInPostgres(db: Database): Check {
  return seldom(async () => {
    try {
      await db.transaction('', async (sql) => {
        await sql.query(
          `SELECT set_config('work_mem', '64kB', true), set_config('temp_tablespaces', '', true)`,
        );
        await sql.query(`SELECT count(*) FROM unnest(array_fill(repeat('x', 8000), ARRAY[64]))`);
      });
    } catch (error) {
      const { cause } = error as Error;
      const code = cause instanceof pg.DatabaseError ? cause.code : undefined;
      if (code === DISK_FULL) throw new Error("Postgres's disk is full.", { cause: error });
      if (code !== OVER_TEMP_FILE_LIMIT) throw error;
    }
  });
}

/** Anyone may read the answer, so it has the folder's title and not its path. */
export function roomInFolder(title: string, folder: string): Check {
  return seldom(async () => {
    const file = join(folder, `.room-${randomUUID()}`);
    try {
      await writeFile(file, Buffer.alloc(64 * 1024), { mode: 0o600 });
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      const problem = code === 'ENOSPC' ? 'is on a full disk' : `cannot be written (${code})`;
      throw new Error(`${title} ${problem}.`, { cause });
    } finally {
      await rm(file, { force: true }).catch(() => undefined);
    }
  });
}

/** Anyone may ask, so callers share a check that is under way or has just passed. */
function seldom(check: Check): Check {
  let passedAt = -Infinity;
  let underWay: Promise<unknown> | undefined;
  return async () => {
    if (performance.now() - passedAt < TRUSTED_FOR_MS) return;
    await (underWay ??= check().finally(() => (underWay = undefined)));
    passedAt = performance.now();
  };
}
