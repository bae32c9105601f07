import { BxError, messageOf } from '@bx/contract';
import { Database, type Keyring, outage, primaryUrl } from '@bx/runtime';
import pg from 'pg';
import { MIGRATIONS } from '../../../../migrations/index.js';

/** No such table, no such role, and no right to take the role. */
const NOT_MIGRATED = ['42P01', '22023', '42704', '42501'];

/**
 * Applies pending migrations in one transaction, and returns their names. The keyring is needed only
 * if there is data to seal.
 */
export async function migrate(url: string, keyring?: Keyring): Promise<string[]> {
  // TypeORM is slow to load, and only this step needs it.
  const { DataSource, MigrationExecutor } = await import('typeorm');
  const source = new DataSource({
    type: 'postgres',
    driver: pg,
    url: await primaryUrl(url),
    migrations: MIGRATIONS,
    migrationsTableName: 'bx_migrations',
    connectTimeoutMS: 5000,
  });
  await source.initialize().catch((cause: unknown) => {
    throw outage(cause);
  });
  try {
    const runner = Object.assign(source.createQueryRunner(), { data: { keyring } });
    await runner.startTransaction();
    // Two processes that start together take turns.
    await runner.query(`SELECT pg_advisory_xact_lock(hashtext('bx migrate'))`);
    const applied = await new MigrationExecutor(source, runner).executePendingMigrations();
    await runner.commitTransaction();
    return applied.map(({ name }) => name);
  } catch (cause) {
    if (cause instanceof BxError) {
      throw new BxError(cause.code, `The migration changed nothing. ${cause.message}`, { cause });
    }
    const message = `The migration failed and changed nothing: ${messageOf(cause)}. Its database user must own the database, and either have CREATEROLE or belong to a role named bx_app.`;
    throw new BxError('migration_failed', message, { cause });
  } finally {
    await source.destroy();
  }
}

/** Refuses a schema that is older or newer than this code, and returns the installation's id. */
export async function checkSchema(db: Database): Promise<string> {
  const applied = await appliedMigrations(db);
  const known = MIGRATIONS.map(({ name }) => name);
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) {
    const message = `The database was migrated by a newer bx (${unknown}). Upgrade this process.`;
    throw new BxError('schema_too_new', message);
  }
  // A restore is noticed here, so that only the work which it brought back is held.
  const [installation] =
    applied.length === known.length
      ? await db.shared.query<{ id: string }>('SELECT id, notice_restore() FROM installation')
      : [];
  if (installation) return installation.id;
  throw new BxError(
    'schema_outdated',
    'The database is not migrated, or its user does not belong to the role bx_app. Run `bx migrate`.',
  );
}

/** The same for a command that keeps no connections open. */
export async function checkSchemaAt(url: string): Promise<void> {
  const db = new Database(url);
  await checkSchema(db).finally(() => db.close());
}

async function appliedMigrations(db: Database): Promise<string[]> {
  try {
    const rows = await db.shared.query<{ name: string }>('SELECT name FROM bx_migrations');
    return rows.map(({ name }) => name);
  } catch (error) {
    if (error instanceof pg.DatabaseError && NOT_MIGRATED.includes(error.code ?? '')) return [];
    throw error;
  }
}
