import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';

/** docs/reference/formats.md specifies this format. Records that exist must verify for ever: never edit it. */
export const FORMAT = 1;

/** A record's columns, less the two that place it in the chain. */
export interface Header {
  format: number;
  tenant: string;
  at: string;
  kind: string;
  subject: string;
  agent: string | null;
  session_id: string | null;
  run_id: string | null;
  cell_id: string | null;
  call_id: string | null;
  operation: string | null;
  outcome: string | null;
  detail: string;
  payload_hash: string;
}

/** The salt stops a guess at an erased payload from being checked against its hash. */
export function payloadHash(salt: Buffer, body: Buffer): Buffer {
  return sha256(salt, body);
}

export function headerDigest(header: Header): Buffer {
  return sha256(Buffer.from(canonicalize(header) ?? ''));
}

/** Postgres computes the same in `append_sealed_audit`; verification does not rely on it. */
export function chainHash(previous: Buffer, seq: number, digest: Buffer): Buffer {
  const position = Buffer.alloc(8);
  position.writeBigInt64BE(BigInt(seq));
  return sha256(previous, position, digest);
}

function sha256(...parts: Buffer[]): Buffer {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest();
}
