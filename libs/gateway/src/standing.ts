import type { TenantConfig } from '@bx/config';
import { BxError } from '@bx/contract';
import { sessions } from '@bx/journal';
import { hasNarrowed, mayActFor } from '@bx/policy';
import type { Call } from './call.js';
import { type CellIdentity, RECHECK_MS } from './cell-scope.js';

/** Many calls share an identity, which need be judged only once under each config. */
const upheld = new WeakMap<CellIdentity, TenantConfig>();

/**
 * A cell may act while its key stands and its rights are no narrower than those under which its
 * session's variables were fetched. Otherwise it could pass on what it may no longer see.
 */
export async function assertStanding({ cell, identity, rights }: Call): Promise<void> {
  if (!identity.roles) throw new BxError('denied', "This cell's API key was revoked.");
  const { roles, onBehalfOf, person } = identity;
  const config = rights.tenant;
  if (upheld.get(identity) === config) return;
  if (onBehalfOf && !(person && mayActFor(config, roles, onBehalfOf))) {
    throw new BxError('denied', `This cell's key may no longer act for ${onBehalfOf}.`);
  }
  const { readRights } = rights;
  if (hasNarrowed(identity.readRights, readRights)) {
    const message = 'Your rights have narrowed since this session began. Start a new one.';
    throw new BxError('denied', message);
  }
  if (hasNarrowed(readRights, identity.readRights)) {
    await sessions.setReadRights(cell.sql, identity.sessionId, readRights);
  }
  upheld.set(identity, config);
}

/** The call under the key, roles and config of this moment. */
export async function refreshed(call: Call): Promise<Call> {
  const identity = await call.cell.identify();
  const current = { ...call, identity, ...call.directory.rulesFor(identity) };
  await assertStanding(current);
  return current;
}

/** Returns a check to make before each release of a slow call's data. */
export function watchStanding(call: Call): (evenIfRecent?: boolean) => Promise<void> {
  let checkedAt = performance.now();
  return async (evenIfRecent) => {
    if (!evenIfRecent && performance.now() - checkedAt < RECHECK_MS) return;
    if (call.peer.signal.aborted) throw new BxError('cancelled', 'The cell ended during the call.');
    await refreshed(call);
    checkedAt = performance.now();
  };
}
