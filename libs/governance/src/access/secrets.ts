import { createHash, randomBytes } from 'node:crypto';

/** What a secret is for, and the version of its format. */
const PREFIXES = { key: 'bx1', cookie: 'bxc1', link: 'bxl1' };
export type SecretKind = keyof typeof PREFIXES;

/** A generated secret names its tenant, so finding it never searches across tenants. */
export function newSecret(kind: SecretKind, tenant: string): string {
  const tenantPart = Buffer.from(tenant).toString('base64url');
  return `${PREFIXES[kind]}_${tenantPart}.${randomBytes(32).toString('base64url')}`;
}

/** Enough of a generated secret to know it by. Its other 37 random characters stay unknown. */
export function prefixOf(secret: string): string {
  return secret.slice(0, secret.indexOf('.') + 7);
}

/** The tenant that a secret claims, or '' if it does not have the form. */
export function tenantNamedIn(kind: SecretKind, secret: string): string {
  const [, prefix, tenantPart = ''] = /^([a-z]+\d)_([\w-]+)\.[\w-]{43}$/.exec(secret) ?? [];
  return prefix === PREFIXES[kind] ? Buffer.from(tenantPart, 'base64url').toString() : '';
}

export function sha256(secret: string): Buffer {
  return createHash('sha256').update(secret).digest();
}
