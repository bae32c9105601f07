import type { Keyring, Sql } from '@bx/runtime';
import type { BlobName, BlobStore } from './blob-store.js';

/** Large data, sealed for its tenant and bound to its name. */
export class Blobs {
  constructor(
    private readonly store: BlobStore,
    private readonly keyring: Keyring,
  ) {}

  write(sql: Sql, name: BlobName, bytes: Buffer): Promise<void> {
    return this.store.put(sql, name, this.keyring.seal(sql.tenant, placeOf(name), bytes));
  }

  async read(sql: Sql, name: BlobName): Promise<Buffer> {
    return this.keyring.open(sql.tenant, placeOf(name), await this.store.get(sql, name));
  }
}

function placeOf(name: BlobName): string {
  switch (name.kind) {
    case 'upload':
      return `file ${name.id}`;
    case 'artifact':
      return `artifact ${name.id}`;
    case 'rows':
      return `chunk ${name.id} ${name.place}`;
    case 'snapshot':
      return `snapshot ${name.id} of ${name.cellId} ${name.place}`;
  }
}
