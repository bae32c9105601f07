import type { AuditLog } from '@bx/audit';
import type { Caller } from '@bx/policy';
import type { Database } from '@bx/runtime';
import * as scripts from '../tables/scripts.js';

/** A script holds the goal and the code of the run that it was saved from, so it goes with them. */
export function eraseScriptsOf(
  db: Database,
  audit: AuditLog,
  caller: Caller,
  runIds: string[],
): Promise<void> {
  return db.transaction(caller.tenant, async (sql) => {
    for (const { name, version } of await scripts.removeSavedFrom(sql, runIds)) {
      const detail = { script: name, version, reason: 'erased' };
      await audit.appendWithin(sql, caller, { kind: 'script.deleted', detail });
    }
  });
}
