import { catalogs } from '@bx/catalog';
import type { Sql } from '@bx/runtime';
import { plainName } from './id-names.js';

/** The part of a catalog's operation that matters here. */
interface Operation {
  effect: 'read' | 'write';
  parameters: { name: string; required: boolean; inBody?: boolean }[];
  returns: { list: boolean; keys?: string[] };
}

const known = new Map<string, { version: string; names: Set<string> }>();

/** The names by which the tenant's reads find a record. They need not look like ids. */
export async function keyNamesOf(sql: Sql): Promise<ReadonlySet<string>> {
  const cached = known.get(sql.tenant);
  const latest = await catalogs.latest<Operation>(sql, cached?.version);
  if (!latest) return new Set();
  if (!latest.operations && cached) return cached.names;

  const names = new Set(latest.operations?.flatMap(keysOf).map(plainName));
  known.set(sql.tenant, { version: latest.version, names });
  return names;
}

/** What a list requires may be a mere setting, unless its rows have that field too. */
function keysOf({ effect, parameters, returns }: Operation): string[] {
  if (effect !== 'read') return [];
  return parameters
    .filter(({ required, inBody }) => required && !inBody)
    .map(({ name }) => name)
    .filter((name) => !returns.list || returns.keys?.map(plainName).includes(plainName(name)));
}
