import { randomBytes, randomUUID } from 'node:crypto';
import { BxError } from '@bx/contract';
import { Keyring, type Sql } from '@bx/runtime';
import { DeadObjectEntity } from '../tables/dead-object.entity.js';
import { type BlobName, placeOf, type SingleBlobName } from './blob-name.js';
import * as rows from './blob-rows.js';
import type { BlobStore } from './blob-store.js';

const DELETED_AT_ONCE = 32;

/**
 * Large data, sealed for its tenant and bound to its name. In a store, each object has a key of its
 * own, which its row holds. So a rotation rewrites no object, and deleting the row erases the data.
 */
export class Blobs {
  constructor(
    private readonly keyring: Keyring,
    private readonly store?: BlobStore,
  ) {}

  /** `sql` is the transaction of the blob's owner, if it has one. */
  async write(sql: Sql, name: SingleBlobName, bytes: Buffer): Promise<void> {
    await rows.put(sql, name, await this.keep(sql.tenant, placeOf(name), bytes));
  }

  async writeChunks(
    sql: Sql,
    call: { cellId: string; callId: string },
    chunks: { place: number; bytes: Buffer }[],
  ): Promise<void> {
    const kept = chunks.map(async ({ place, bytes }) => ({
      place,
      ...(await this.keep(sql.tenant, placeOf({ kind: 'rows', id: call.callId, place }), bytes)),
    }));
    await rows.putChunks(sql, call, await Promise.all(kept));
  }

  async read(sql: Sql, name: BlobName): Promise<Buffer> {
    const [{ tenant }, place] = [sql, placeOf(name)];
    const { sealed, objectId } = await rows.get(sql, name);
    if (!objectId) return this.keyring.open(tenant, place, sealed);
    if (!this.store) {
      const message = 'This data is in an object store, and the config has no blobs.s3.';
      throw new BxError('storage_unavailable', message);
    }
    const key = this.keyring.open(tenant, `${place} in ${objectId}`, sealed).toString();
    const object = await this.store.get(`${tenant}/${objectId}`);
    try {
      return new Keyring(key).open(tenant, place, object);
    } catch (cause) {
      const message = `Stored data (${place}) was changed in the object store, or is missing there.`;
      throw new BxError('data_damaged', message, { cause });
    }
  }

  /** Puts the bytes in the store, if there is one, and gives what their row must hold. */
  async keep(tenant: string, place: string, bytes: Buffer): Promise<rows.BlobRow> {
    if (!this.store) return { sealed: this.keyring.seal(tenant, place, bytes), objectId: null };
    const [objectId, key] = [randomUUID(), randomBytes(32).toString('base64')];
    await this.store.put(`${tenant}/${objectId}`, new Keyring(key).seal(tenant, place, bytes));
    const sealed = this.keyring.seal(tenant, `${place} in ${objectId}`, Buffer.from(key));
    return { sealed, objectId };
  }

  /** Deletes the objects whose rows have gone. */
  async sweep(sql: Sql): Promise<void> {
    const { store } = this;
    const dead = sql.repository(DeadObjectEntity);
    while (store) {
      const batch = await dead.find({ take: DELETED_AT_ONCE });
      if (batch.length === 0) return;
      await Promise.all(batch.map(({ id }) => store.delete(`${sql.tenant}/${id}`)));
      await dead.delete(batch.map(({ id }) => id));
    }
  }
}
