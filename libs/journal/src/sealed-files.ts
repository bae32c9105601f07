import type { Database, Sql } from '@bx/runtime';
import type { Blobs } from './blobs/blobs.js';
import * as artifacts from './tables/artifacts.js';
import * as files from './tables/files.js';

export interface Artifact extends artifacts.ArtifactRow {
  bytes: Buffer;
}

export interface Upload extends files.FileRow {
  read(): Promise<Buffer>;
}

/** The files that go into a session and come out of its cells, encrypted for their tenant. */
export class SealedFiles {
  constructor(
    private readonly db: Database,
    private readonly blobs: Blobs,
  ) {}

  /** Leaves the session with this file and those of `keptIds`. Needs a transaction. */
  async saveUpload(
    sql: Sql,
    sessionId: string,
    file: files.FileRow,
    bytes: Buffer,
    keptIds: string[],
  ): Promise<void> {
    await files.add(sql, sessionId, file, keptIds);
    await this.blobs.write(sql, { kind: 'upload', id: file.id }, bytes);
  }

  async uploads(tenant: string, ids: string[]): Promise<Upload[]> {
    const sql = this.db.tenant(tenant);
    const rows = ids.length > 0 ? await files.withIds(sql, ids) : [];
    return rows.map((file) => ({
      ...file,
      read: () => this.blobs.read(sql, { kind: 'upload', id: file.id }),
    }));
  }

  saveArtifact(tenant: string, cellId: string, artifact: Artifact): Promise<void> {
    return this.db.transaction(tenant, async (sql) => {
      await artifacts.insert(sql, cellId, artifact);
      await this.blobs.write(sql, { kind: 'artifact', id: artifact.id }, artifact.bytes);
    });
  }

  async openArtifact(tenant: string, row: artifacts.ArtifactRow): Promise<Artifact> {
    const { id, name, mediaType } = row;
    const bytes = await this.blobs.read(this.db.tenant(tenant), { kind: 'artifact', id });
    return { id, name, mediaType, bytes };
  }
}
