import type { Sql } from '@bx/runtime';

/** A piece of data that may be large, named by what it belongs to. */
export type BlobName =
  | { kind: 'upload'; id: string }
  | { kind: 'artifact'; id: string }
  | { kind: 'rows'; id: string; place: number; cellId?: string }
  | { kind: 'snapshot'; id: string; place: number; cellId: string; sessionId: string };

/** Where sealed bytes are kept. It is never given a key. */
export interface BlobStore {
  /** `sql` is the transaction of the blob's owner, if it has one. */
  put(sql: Sql, name: BlobName, sealed: Buffer): Promise<void>;
  /** Empty if the blob is missing, which then fails to open. */
  get(sql: Sql, name: BlobName): Promise<Buffer>;
}
