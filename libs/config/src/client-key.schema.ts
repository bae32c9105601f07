import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { z } from 'zod';

/** The algorithms that each kind of key can sign with. */
const ALGORITHMS: Record<string, string[]> = {
  rsa: ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512'],
  prime256v1: ['ES256'],
  secp384r1: ['ES384'],
  secp521r1: ['ES512'],
  ed25519: ['EdDSA', 'Ed25519'],
};
const MIN_RSA_BITS = 2048;

/** The key with which an OAuth client proves itself at a token endpoint: `private_key_jwt`. */
export const clientKeySchema = z
  .strictObject({
    pem: z.string().describe('The text of an RSA, EC or Ed25519 private key, without a passphrase'),
    id: z
      .string()
      .min(1, 'is empty')
      .optional()
      .describe('The `kid` under which the key is registered, as at Okta'),
    certificate: z.string().optional().describe('The text of its certificate. Entra needs it'),
    algorithm: z
      .string()
      .optional()
      .describe(
        'By default it follows from the key: for RSA, `PS256` with a certificate and `RS256` without',
      ),
    audience: z
      .string()
      .min(1, 'is empty')
      .optional()
      .describe("The assertion's `aud`; by default the token endpoint"),
  })
  .transform((given, context) => {
    const refuse = (field: keyof typeof given, message: string): never => {
      context.addIssue({ code: 'custom', path: [field], message, input: undefined });
      return z.NEVER;
    };
    const key = attempt(() => createPrivateKey(given.pem));
    if (!key)
      return refuse('pem', 'must be the text of a private key in PEM, without a passphrase');
    const possible = algorithmsOf(key);
    // Entra, which knows a client by its certificate, asks for PS256.
    const usual = given.certificate && possible.includes('PS256') ? 'PS256' : possible[0];
    if (!usual) {
      return refuse(
        'pem',
        `must be RSA of ${MIN_RSA_BITS} bits or more, P-256, P-384, P-521 or Ed25519`,
      );
    }
    const { certificate, algorithm = usual } = given;
    if (!possible.includes(algorithm)) {
      return refuse('algorithm', `must be one that this key can sign with: ${possible.join(', ')}`);
    }
    if (
      certificate !== undefined &&
      !attempt(() => new X509Certificate(certificate).checkPrivateKey(key))
    ) {
      return refuse('certificate', "must be the text of this key's certificate in PEM");
    }
    return { ...given, algorithm };
  });
export type ClientKey = z.infer<typeof clientKeySchema>;

function algorithmsOf({ asymmetricKeyType, asymmetricKeyDetails }: KeyObject): string[] {
  const { namedCurve, modulusLength = MIN_RSA_BITS } = asymmetricKeyDetails ?? {};
  if (modulusLength < MIN_RSA_BITS) return [];
  return ALGORITHMS[namedCurve ?? asymmetricKeyType ?? ''] ?? [];
}

function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
