import { BxError } from '@bx/contract';
import { lockUntilCommit, type Sql } from '@bx/runtime';
import * as keys from '../tables/keys.js';

/**
 * Refuses a revocation after which the tenant would have no administrator, now or sooner than it
 * otherwise would. Its lock lasts for the transaction, so two admins cannot revoke each other at once.
 */
export async function assertAnotherAdminOutlasts(sql: Sql, keyId: string): Promise<void> {
  await lockUntilCommit(sql, `bx admins ${sql.tenant}`);
  const admins = await keys.listLiveAdmins(sql);
  const leaving = admins.find(({ id }) => id === keyId);
  const others = admins.filter((admin) => admin !== leaving);
  if (!leaving || others.some((other) => endOf(other) >= endOf(leaving))) return;

  throw new BxError(
    'conflict',
    others.length === 0
      ? 'This is the last administrator. Create another key with the admin role first.'
      : 'Every other administrator expires sooner. First create a key with the admin role that lasts at least as long as this one.',
  );
}

function endOf({ expiresAt }: { expiresAt: Date | null }): number {
  return expiresAt?.getTime() ?? Infinity;
}
