import { createHash, createPrivateKey, randomUUID, X509Certificate } from 'node:crypto';
import type { ClientKey } from '@bx/config';
import { SignJWT } from 'jose';

const LIFETIME = '2m';

/** The fields of a token request with which a client proves that it holds its key (RFC 7523). */
export async function clientAssertion(
  { pem, id, certificate, algorithm, audience }: ClientKey,
  clientId: string,
  tokenUrl: string,
): Promise<Record<string, string>> {
  const thumbprint = (hash: string): string | undefined =>
    certificate &&
    createHash(hash).update(new X509Certificate(certificate).raw).digest('base64url');
  const thumbprints = { x5t: thumbprint('sha1'), 'x5t#S256': thumbprint('sha256') };
  const assertion = await new SignJWT()
    .setProtectedHeader({ alg: algorithm, typ: 'JWT', kid: id, ...thumbprints })
    .setIssuer(clientId)
    .setSubject(clientId)
    .setAudience(audience ?? tokenUrl)
    .setJti(randomUUID())
    .setIssuedAt()
    .setNotBefore('0s')
    .setExpirationTime(LIFETIME)
    .sign(createPrivateKey(pem));
  return {
    client_id: clientId,
    client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
    client_assertion: assertion,
  };
}
