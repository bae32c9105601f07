import { existsSync, readFileSync } from 'node:fs';
import { signatureHolds } from '@bx/audit';
import {
  BxError,
  isJsonObject,
  type Json,
  messageOf,
  parseJson,
  type Signature,
  signatureSchema,
  signingKeySchema,
} from '@bx/contract';
import { z } from 'zod';
import { connect } from './connection.js';

/** Room for the deepest result that the journal holds, inside a receipt. */
const MAX_DEPTH = 220;

/** Who vouches for the key: the user with --key, the server at BX_URL, or only the file itself. */
export type Trust = 'option' | 'server' | 'none';

export type SignedFile<T> =
  | { valid: true; document: T; keyId: string; trust: Trust; whyUntrusted?: string }
  | { valid: false; reason: string };

/** Reads a receipt or a checkpoint. Its content is given out only if the signature is good. */
export async function readSigned<T>(
  file: string,
  kind: 'receipt' | 'checkpoint',
  schema: z.ZodType<T>,
  keyOption: string | undefined,
): Promise<SignedFile<T>> {
  const content = readJson(file);
  if (!isJsonObject(content) || content.type !== `bx.${kind}`) {
    throw new BxError('invalid_request', `${file} is not a ${kind}.`);
  }
  if (content.format !== 1) {
    throw new BxError('invalid_request', `${file} is not in format 1. It may need a newer bx.`);
  }
  const { data: signature } = signatureSchema.safeParse(content.signature);
  if (!signature) return { valid: false, reason: `The ${kind} has no well-formed signature.` };
  if (!signatureHolds({ ...content, signature })) {
    return { valid: false, reason: `The ${kind} was changed after it was signed.` };
  }

  const standing = await standingOf(signature, keyOption);
  if ('reason' in standing) return { valid: false, ...standing };
  const { data: document, error } = schema.safeParse(content);
  if (error) {
    const place = JSON.stringify(error.issues[0]?.path.join('.'));
    throw new BxError('invalid_request', `${file} is not a well-formed ${kind}, at ${place}.`);
  }
  return { valid: true, document, keyId: signature.keyId, ...standing };
}

async function standingOf(
  { keyId, publicKey }: Signature,
  keyOption: string | undefined,
): Promise<{ trust: Trust; whyUntrusted?: string } | { reason: string }> {
  if (keyOption !== undefined) {
    const named = keysNamedBy(keyOption);
    if (named.includes(publicKey) || named.includes(keyId)) return { trust: 'option' };
    return { reason: `It was signed with key ${keyId}, which is not the one given with --key.` };
  }
  if (!process.env.BX_API_KEY) {
    return { trust: 'none', whyUntrusted: 'Neither --key nor BX_API_KEY was given.' };
  }

  try {
    const published = await connect().signingKeys();
    if (published.some((key) => key.publicKey === publicKey)) return { trust: 'server' };
  } catch (error) {
    return {
      trust: 'none',
      whyUntrusted: `The server's keys could not be read: ${messageOf(error)}`,
    };
  }
  return {
    reason: `It was signed with key ${keyId}, which is not your tenant's key on the server. To trust another tenant's key, or an earlier one, give it with --key.`,
  };
}

/** A public key, a key id, or a file saved from `bx audit keys --json` or `GET /v1/audit/keys`. */
function keysNamedBy(option: string): string[] {
  if (/^([\w-]{43}|[\da-f]{32})$/.test(option)) return [option];
  const content = existsSync(option) ? readJson(option) : null;
  const { data: keys } = z
    .array(signingKeySchema)
    .safeParse(isJsonObject(content) ? content.items : content);
  if (keys) return keys.map(({ publicKey }) => publicKey);
  const forms = 'a public key, a key id, or a file saved from `bx audit keys --json`';
  throw new BxError('invalid_request', `--key must be ${forms}.`);
}

function readJson(file: string): Json {
  try {
    // The decoder drops the byte order mark that some editors add.
    return parseJson(new TextDecoder().decode(readFileSync(file)), MAX_DEPTH);
  } catch (cause) {
    const why = cause instanceof SyntaxError ? 'It is not complete JSON.' : messageOf(cause);
    throw new BxError('invalid_request', `${file} cannot be read. ${why}`, { cause });
  }
}
