import type { AuthConfig } from '@bx/config';
import { SignJWT } from 'jose';
import type { Invocation } from '../connector.js';

/** The headers that the host adds to each request. Code can neither set nor see them. */
export async function credentialHeaders(
  auths: AuthConfig[],
  invocation: Invocation,
): Promise<Record<string, string>> {
  const headers: Record<string, string> = {};
  for (const auth of auths) {
    const name = headerNameOf(auth);
    const secret = auth.type === 'bearer' ? auth.token : await signIdentity(auth, invocation);
    headers[name] = name === 'authorization' ? `Bearer ${secret}` : secret;
  }
  return headers;
}

export function headerNameOf(auth: AuthConfig): string {
  return auth.type === 'jwt' ? auth.header.toLowerCase() : 'authorization';
}

function signIdentity(
  auth: Extract<AuthConfig, { type: 'jwt' }>,
  { tenant, subject, callId }: Invocation,
): Promise<string> {
  return new SignJWT({ tenant, call: callId, aud: auth.audience })
    .setProtectedHeader({ alg: 'HS256', typ: 'JWT', kid: auth.keyId })
    .setIssuer(auth.issuer)
    .setSubject(subject)
    .setIssuedAt()
    .setExpirationTime(`${auth.ttlSeconds}s`)
    .sign(Buffer.from(auth.secret));
}
