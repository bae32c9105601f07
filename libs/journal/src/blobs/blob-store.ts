/** Where large data is kept outside Postgres. It is never given a key. */
export interface BlobStore {
  put(name: string, sealed: Buffer): Promise<void>;
  /** Empty if the object is missing, which then fails to open. */
  get(name: string): Promise<Buffer>;
  /** Succeeds if the object is already gone. */
  delete(name: string): Promise<void>;
}
