import type { OidcConfig } from '@bx/config';
import { type Attributes, attributesSchema, subjectSchema } from '@bx/contract';
import { refusal } from '../identity.js';

export type Claims = Record<string, unknown>;

/** Claims whose signature has been checked. */
export type Statement = Claims & { sub: string; iat: number };

export interface Rights {
  roles: string[];
  attributes: Attributes;
}

/** A name is tried whole first, since many are URLs, and then as a path: `realm_access.roles`. */
export function claimAt(claims: Claims, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  const [head = '', ...rest] = name.split('.');
  const child = rest.length > 0 && Object.hasOwn(claims, head) && claims[head];
  return child && typeof child === 'object' ? claimAt(child as Claims, rest.join('.')) : undefined;
}

/** The claims that decide a person's rights. Only these are stored. */
export function decidingClaims(claims: Claims, config: OidcConfig): Claims {
  const names = [config.groupsClaim, ...config.attributeClaims.values()];
  return Object.fromEntries(names.map((name) => [name, claimAt(claims, name)]));
}

export function subjectIn(claims: Claims, { subjectClaim }: OidcConfig): string {
  const subject = subjectSchema.safeParse(claimAt(claims, subjectClaim));
  if (!subject.success) {
    throw refusal('sign_in_refused', `The provider sent no usable "${subjectClaim}" claim.`);
  }
  if (subjectClaim === 'email' && String(claims.email_verified) === 'false') {
    throw refusal('sign_in_refused', 'The provider has not verified this email address.');
  }
  return subject.data;
}

export function rightsOf(claims: Claims, config: OidcConfig): Rights {
  const memberOf = new Set([claimAt(claims, config.groupsClaim)].flat());
  const granted = [...config.groups].filter(([name]) => memberOf.has(name)).map(([, to]) => to);

  const attributes = new Map<string, Attributes[string]>();
  for (const [name, value] of granted.flatMap((group) => Object.entries(group.attributes))) {
    const earlier = attributes.get(name) ?? value;
    attributes.set(name, earlier === value ? value : [...new Set([earlier, value].flat())]);
  }
  for (const [name, claim] of config.attributeClaims) {
    // A value that does not fit is left out, and a row scope that needs it then matches nothing.
    const value = attributesSchema.valueType.safeParse(claimAt(claims, claim));
    if (value.success) attributes.set(name, value.data);
  }

  const roles = [...new Set(granted.flatMap((group) => group.roles))];
  return { roles, attributes: Object.fromEntries(attributes) };
}
