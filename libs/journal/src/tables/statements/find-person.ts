import type { Delegation } from '@bx/policy';
import { SEALED, type Sql } from '@bx/runtime';
import { ofPerson } from '../live-key.js';

/** What a subject has now. Nothing if they are unknown, or their access has ended. */
export async function findPerson(sql: Sql, subject?: string | null): Promise<Delegation['person']> {
  if (!subject) return undefined;
  const [row] = await sql.query<NonNullable<Delegation['person']>>(
    ofPerson(`k.roles, ${SEALED.attributes.of('k')}`, '$1', '$2'),
    [sql.tenant, subject],
  );
  return row;
}
