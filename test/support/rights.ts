import { loadConfig } from '@bx/config';
import type { Attributes } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { CallTokens, Rights, Tokenizer } from '@bx/policy';
import { Keyring } from '@bx/runtime';
import { configFile } from './stack.js';

export function tenantOf(tenant: object) {
  return loadConfig(configFile({ tenants: { acme: tenant } }), {}).tenants.get('acme')!;
}

/** The rights of someone who holds all of these roles, through all of these agents. */
export function rightsOf(
  roles: object,
  attributes: Attributes = {},
  agents: object = {},
  catalog: Operation[] = [],
) {
  const tenant = tenantOf({ roles, agents });
  const user = { subject: 'ana', roles: Object.keys(roles), attributes };
  return new Rights(tenant, user, [...tenant.agents.values()], catalog);
}

export const tokenizer = new Tokenizer(new Keyring('secret'), 'acme');

export function newTokens() {
  return new CallTokens(tokenizer);
}
