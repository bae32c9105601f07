import { randomUUID } from 'node:crypto';
import type { Database } from '@bx/runtime';
import type { Blobs } from './blobs/blobs.js';
import * as snapshots from './tables/snapshots.js';

type Owner = Pick<snapshots.SnapshotRow, 'sessionId' | 'cellId' | 'engine'>;

export interface SnapshotWriter {
  write: (chunk: Buffer) => Promise<void>;
  commit(): Promise<void>;
  discard(): Promise<void>;
}

/** Snapshots as sealed chunks. The host never looks inside one. */
export class Snapshots {
  constructor(
    private readonly db: Database,
    private readonly blobs: Blobs,
  ) {}

  writer(tenant: string, owner: Owner, fence: number): SnapshotWriter {
    const { db, blobs } = this;
    const sql = db.tenant(tenant);
    const snapshot = { ...owner, id: randomUUID(), chunks: 0, bytes: 0 };
    return {
      write(chunk) {
        const place = snapshot.chunks++;
        snapshot.bytes += chunk.length;
        return blobs.write(sql, { ...snapshot, kind: 'snapshot', place }, chunk);
      },
      commit: () => db.transaction(tenant, (locked) => snapshots.commit(locked, snapshot, fence)),
      discard: () => snapshots.removeChunks(sql, snapshot.id),
    };
  }

  /** Fetches each chunk while the one before it is being used. */
  async *read(tenant: string, snapshot: snapshots.SnapshotRow): AsyncGenerator<Buffer> {
    const fetchChunk = (place: number): Promise<Buffer> | undefined => {
      if (place >= snapshot.chunks) return undefined;
      const fetching = this.blobs.read(this.db.tenant(tenant), {
        ...snapshot,
        kind: 'snapshot',
        place,
      });
      fetching.catch(() => undefined);
      return fetching;
    };
    for (let place = 0, next = fetchChunk(0); next; place++) {
      const chunk = await next;
      next = fetchChunk(place + 1);
      yield chunk;
    }
  }
}
