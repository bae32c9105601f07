import type { TenantConfig } from '@bx/config';
import { BxError } from '@bx/contract';
import { keys } from '@bx/governance';
import { sessions } from '@bx/journal';
import { type Caller, mayActFor } from '@bx/policy';
import type { Sql } from '@bx/runtime';

/** The caller, acting for a person. The right is checked first, so that nobody else learns who exists. */
export async function actingFor(
  sql: Sql,
  tenant: TenantConfig,
  caller: Caller,
  name: string,
): Promise<Caller> {
  const onBehalfOf = await keys.subjectNamed(sql, name);
  if (!mayActFor(tenant, caller.roles, onBehalfOf)) {
    const message = `onBehalfOf needs a role whose actFor covers "${name}".`;
    throw new BxError('forbidden', message);
  }
  const person = await sessions.findPerson(sql, onBehalfOf);
  if (person) return { ...caller, onBehalfOf, person };
  const message = `onBehalfOf names "${name}", who is not known here or whose access has ended. A person is known once they have signed in, or have a key.`;
  throw new BxError('invalid_request', message);
}
