import { BxError, checkpointSchema } from '@bx/contract';
import { print, printJson, table } from '../terminal.js';
import { describeVerification } from './audit.js';
import { connect, type Output } from './connection.js';
import { readSigned } from './signed-file.js';

export async function printCheckpoint(): Promise<void> {
  printJson(await connect().checkpoint());
}

export async function listSigningKeys({ json }: Output): Promise<void> {
  const keys = await connect().signingKeys();
  if (json) return printJson(keys);
  const rows = keys.map(({ keyId, algorithm, publicKey }) => [keyId, algorithm, publicKey]);
  print(table([['KEY ID', 'ALGORITHM', 'PUBLIC KEY'], ...rows]));
}

/** Verifies the chain, and that it still holds everything that it held at the checkpoint. */
export async function verifyAgainst(
  file: string,
  { key, json }: Output & { key?: string },
): Promise<void> {
  const client = connect();
  const signed = await readSigned(file, 'checkpoint', checkpointSchema, key);
  if (!signed.valid || signed.trust === 'none') {
    const why = signed.valid ? signed.whyUntrusted : signed.reason;
    throw new BxError('bad_signature', `${file} cannot be trusted. ${why}`);
  }

  const { records, head, at } = signed.document;
  const verification = await client.verifyAuditAgainst({ records, head });
  if (!verification.ok) process.exitCode = 1;
  if (json) return printJson(verification);
  print(describeVerification(verification));
  if (verification.ok) print(`It holds all ${records} records of the checkpoint taken at ${at}.`);
}
