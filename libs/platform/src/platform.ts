import { AuditLog } from '@bx/audit';
import type { Config } from '@bx/config';
import { checkSchema, Database } from '@bx/store';
import type { Logger } from './logger.js';

/** A started role, or anything else that must be stopped. */
export interface Service {
  close(): Promise<void>;
}

/** What every role stands on. Roles that run in one process share it. */
export class Platform implements Service {
  readonly audit: AuditLog;

  constructor(
    readonly config: Config,
    readonly db: Database,
    readonly installationId: string,
    readonly log: Logger,
  ) {
    this.audit = new AuditLog(db);
  }

  close(): Promise<void> {
    return this.db.close();
  }
}

export async function openPlatform(
  config: Config,
  databaseUrl: string,
  log: Logger,
): Promise<Platform> {
  const db = new Database(databaseUrl);
  try {
    return new Platform(config, db, await checkSchema(db), log);
  } catch (error) {
    await db.close();
    throw error;
  }
}
