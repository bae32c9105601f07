import {
  createHash,
  createPrivateKey,
  createPublicKey,
  type KeyObject,
  sign,
  verify,
} from 'node:crypto';
import type { Signature, SigningKey } from '@bx/contract';
import type { Keyring } from '@bx/runtime';

/** What precedes an Ed25519 seed in PKCS #8 (RFC 8410). */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** The type is signed too, so that one kind of document cannot pass for another. */
interface Document {
  type: string;
  format: number;
  tenant: string;
}

export function signingKeyOf(keyring: Keyring, tenant: string): SigningKey {
  const { x: publicKey = '' } = createPublicKey(privateKeyOf(keyring, tenant)).export({
    format: 'jwk',
  });
  return { algorithm: 'Ed25519', keyId: keyIdOf(publicKey), publicKey };
}

export function signDocument<T extends Document>(
  keyring: Keyring,
  document: T,
): T & { signature: Signature } {
  const value = sign(null, signedBytes(document), privateKeyOf(keyring, document.tenant));
  const signature = {
    ...signingKeyOf(keyring, document.tenant),
    value: value.toString('base64url'),
  };
  return { ...document, signature };
}

/** Shows only that the key in the signature made it. Whether to trust that key is another matter. */
export function signatureHolds({ signature, ...document }: { signature: Signature }): boolean {
  if (signature.keyId !== keyIdOf(signature.publicKey)) return false;
  const key = createPublicKey({
    format: 'jwk',
    key: { kty: 'OKP', crv: 'Ed25519', x: signature.publicKey },
  });
  return verify(null, signedBytes(document), key, Buffer.from(signature.value, 'base64url'));
}

/** Not RFC 8785, which would round numbers and reorder keys: code can see both. */
function signedBytes(document: object): Buffer {
  return Buffer.from(JSON.stringify(document));
}

function privateKeyOf(keyring: Keyring, tenant: string): KeyObject {
  const key = Buffer.concat([PKCS8_PREFIX, keyring.derive(tenant, 'signing 1')]);
  return createPrivateKey({ key, format: 'der', type: 'pkcs8' });
}

function keyIdOf(publicKey: string): string {
  return createHash('sha256')
    .update(Buffer.from(publicKey, 'base64url'))
    .digest('hex')
    .slice(0, 32);
}
