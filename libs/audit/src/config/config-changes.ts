import type { Config, TenantConfig } from '@bx/config';

/** The sections that decide who may do what. The audit log keeps their text, less any secret. */
const RECORDED = /^(keys|roles|agents|approvals|retention|quotas)\b/;

/** A role, an agent, a connector or a whole section. */
export interface Part {
  /** Such as `roles.analyst` or `keys`. */
  path: string;
  /** Of all of it, secrets included. */
  digest: string;
  /** What the audit log may show of it. */
  text?: unknown;
}

export interface TenantChange {
  changed: string[];
  texts: Record<string, { before: unknown; after: unknown }>;
}

/** What the config says that bears on a tenant. Nothing, if it has no such tenant. */
export function partsOf(
  { tenants, models, sandbox }: Config,
  tenant: string,
  digestOf: (json: string) => string,
): Part[] {
  const settings = tenants.get(tenant);
  if (!settings) return [];
  const own = Object.entries<unknown>(settings).flatMap(([section, value]): [string, unknown][] =>
    value instanceof Map
      ? [...value].map(([name, entry]) => [`${section}.${name}`, entry])
      : [[section, value]],
  );
  return [...Object.entries({ models, sandbox }), ...own].map(([path, value]) => {
    const json = write(value);
    return { path, digest: digestOf(json), text: recordable(path, json) };
  });
}

export function changeBetween(before: Part[], after: Part[]): TenantChange {
  const [old, next] = [byPath(before), byPath(after)];
  const changed = [...new Set([...old.keys(), ...next.keys()])].filter(
    (path) => old.get(path)?.digest !== next.get(path)?.digest,
  );
  const texts: TenantChange['texts'] = {};
  for (const path of changed.filter((one) => RECORDED.test(one)))
    texts[path] = { before: old.get(path)?.text ?? null, after: next.get(path)?.text ?? null };
  return { changed, texts };
}

export function isAffected(tenant: string, before: Config, after: Config): boolean {
  const parts = (config: Config): Part[] => partsOf(config, tenant, (json) => json);
  return changeBetween(parts(before), parts(after)).changed.length > 0;
}

function byPath(parts: Part[]): Map<string, Part> {
  return new Map(parts.map((part) => [part.path, part]));
}

function write(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, inner: unknown) => {
    if (inner instanceof Map) return Object.fromEntries(inner) as unknown;
    return inner instanceof RegExp || typeof inner === 'bigint' ? String(inner) : inner;
  });
}

function recordable(path: string, json: string): unknown {
  if (!RECORDED.test(path)) return undefined;
  const part: unknown = JSON.parse(json);
  return path === 'keys' ? (part as TenantConfig['keys']).map(({ secret, ...key }) => key) : part;
}
