import type { TenantConfig } from '@bx/config';

/** Credentials, and bx's own receivers. Whether a guess went through must not tell of them. */
const PRIVATE = /^(keys|auth|headers|env|args|options|tls|sql|siem|webhooks|signIn)$|secret|token/i;
/** The addresses of the systems themselves can hold credentials too. */
const WITH_CREDENTIALS = /:\/\/[^\s/]*@|[?&][\w-]*(key|token|secret|sig)[\w-]*=/i;

const known = new WeakMap<TenantConfig, string>();

/** All that a tenant's config says in words, the agents' instructions included. */
export function textOfConfig(config: TenantConfig): string {
  const text = known.get(config) ?? [...new Set(textsOf(config))].join(' | ');
  known.set(config, text);
  return text;
}

function textsOf(value: unknown): string[] {
  if (typeof value === 'string') return [value.replace(/\S+/g, withoutCredentials)];
  if (Array.isArray(value)) return value.flatMap(textsOf);
  if (value instanceof Map) return [...value.values()].flatMap(textsOf);
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => (PRIVATE.test(key) ? [] : textsOf(item)));
}

function withoutCredentials(word: string): string {
  return WITH_CREDENTIALS.test(word) ? '|' : word;
}
