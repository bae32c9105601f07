import type { Config, TenantConfig } from '@bx/config';

/** The sections that decide who may do what. The audit log keeps their text, less any secret. */
const RECORDED = /^(keys|roles|agents|approvals|retention|quotas)\b/;

export interface TenantChange {
  /** Such as `roles.analyst` or `keys`. */
  changed: string[];
  texts: Record<string, { before: unknown; after: unknown }>;
}

/** What differs for each tenant that is affected, an added or a removed one included. */
export function changesBetween(before: Config, after: Config): Map<string, TenantChange> {
  const changes = new Map<string, TenantChange>();
  for (const tenant of new Set([...before.tenants.keys(), ...after.tenants.keys()])) {
    const [old, next] = [partsOf(before, tenant), partsOf(after, tenant)];
    const changed = [...new Set([...old.keys(), ...next.keys()])].filter(
      (path) => old.get(path) !== next.get(path),
    );
    const texts = changed
      .filter((path) => RECORDED.test(path))
      .map((path) => [path, { before: recorded(old, path), after: recorded(next, path) }] as const);
    if (changed.length > 0) changes.set(tenant, { changed, texts: Object.fromEntries(texts) });
  }
  return changes;
}

/** Each role, agent and connector, and each other section, as JSON text by its path. */
function partsOf({ tenants, models }: Config, tenant: string): Map<string, string> {
  const parts = new Map([['models', write(models)]]);
  for (const [section, value] of Object.entries<unknown>(tenants.get(tenant) ?? {})) {
    if (!(value instanceof Map)) parts.set(section, write(value));
    else for (const [name, entry] of value) parts.set(`${section}.${name}`, write(entry));
  }
  return parts;
}

function write(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, inner: unknown) => {
    if (inner instanceof Map) return Object.fromEntries(inner) as unknown;
    return inner instanceof RegExp || typeof inner === 'bigint' ? String(inner) : inner;
  });
}

function recorded(parts: Map<string, string>, path: string): unknown {
  const part: unknown = JSON.parse(parts.get(path) ?? 'null');
  if (path !== 'keys' || !part) return part;
  return (part as TenantConfig['keys']).map(({ subject, roles, attributes }) => ({
    subject,
    roles,
    attributes,
  }));
}
