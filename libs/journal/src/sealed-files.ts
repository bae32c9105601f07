import type { Database, Keyring } from '@bx/runtime';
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
    private readonly keyring: Keyring,
  ) {}

  sealUpload(tenant: string, file: files.FileRow, bytes: Buffer): Buffer {
    return this.keyring.seal(tenant, placeOfUpload(file), bytes);
  }

  async uploads(tenant: string, ids: string[]): Promise<Upload[]> {
    const sql = this.db.tenant(tenant);
    const rows = ids.length > 0 ? await files.withIds(sql, ids) : [];
    return rows.map((file) => ({
      ...file,
      read: async () =>
        this.keyring.open(tenant, placeOfUpload(file), await files.sealedBytes(sql, file.id)),
    }));
  }

  saveArtifact(tenant: string, cellId: string, artifact: Artifact): Promise<void> {
    const sealed = this.keyring.seal(tenant, `artifact ${artifact.id}`, artifact.bytes);
    return artifacts.insert(this.db.tenant(tenant), cellId, artifact, sealed);
  }

  async openArtifact(tenant: string, row: artifacts.ArtifactRow): Promise<Artifact> {
    const { id, name, mediaType } = row;
    const sealed = await artifacts.sealedBytes(this.db.tenant(tenant), id);
    return { id, name, mediaType, bytes: this.keyring.open(tenant, `artifact ${id}`, sealed) };
  }
}

function placeOfUpload({ id }: files.FileRow): string {
  return `file ${id}`;
}
