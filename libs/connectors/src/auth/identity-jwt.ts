import { createECDH, createHash, createPrivateKey, type KeyObject, randomUUID } from 'node:crypto';
import type { IdentityKey } from '@bx/contract';
import type { Invocation } from '@bx/plugin';
import type { Keyring } from '@bx/runtime';
import { SignJWT } from 'jose';

export interface JwtSigner {
  alg: 'ES256' | 'HS256';
  kid: string;
  key: KeyObject | Uint8Array;
}

/** The tenant's P-256 key. It is derived, so every role has it and nothing is stored. */
export function identityKeyOf(
  keyring: Keyring,
  tenant: string,
): JwtSigner & { publicJwk: IdentityKey } {
  const scalar = keyring.derive(tenant, 'identity jwt 1');
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(scalar);
  const point = curve.getPublicKey();
  // In this order, the members hash to the key's RFC 7638 thumbprint.
  const members = {
    crv: 'P-256',
    kty: 'EC',
    x: point.toString('base64url', 1, 33),
    y: point.toString('base64url', 33),
  } as const;
  const kid = createHash('sha256').update(JSON.stringify(members)).digest('base64url');
  const key = createPrivateKey({
    format: 'jwk',
    key: { ...members, d: scalar.toString('base64url') },
  });
  return { alg: 'ES256', kid, key, publicJwk: { ...members, kid, alg: 'ES256', use: 'sig' } };
}

/** Tells a system on whose behalf a call is made. */
export function signIdentity(
  { alg, kid, key }: JwtSigner,
  claims: { issuer: string; audience?: string; ttlSeconds: number },
  { tenant, subject, actor, callId }: Invocation,
): Promise<string> {
  return new SignJWT({ tenant, call: callId, aud: claims.audience, act: actor && { sub: actor } })
    .setProtectedHeader({ alg, typ: 'JWT', kid })
    .setIssuer(claims.issuer)
    .setSubject(subject)
    .setJti(randomUUID())
    .setIssuedAt()
    .setExpirationTime(`${claims.ttlSeconds}s`)
    .sign(key);
}
