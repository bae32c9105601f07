import type { Platform } from '@bx/platform';
import { artifacts, files } from '@bx/store';

const PLAIN_ARTIFACT = 1;
const SEALED_ARTIFACT = 2;

export interface Artifact extends Omit<artifacts.ArtifactRow, 'format'> {
  bytes: Buffer;
}

export interface Upload extends files.FileRow {
  read(): Promise<Buffer>;
}

/** The files that go into a session and come out of its cells, encrypted for their tenant. */
export class SealedFiles {
  constructor(private readonly platform: Pick<Platform, 'db' | 'keyring'>) {}

  sealUpload(tenant: string, file: files.FileRow, bytes: Buffer): Buffer {
    return this.platform.keyring.seal(tenant, placeOfUpload(file), bytes);
  }

  async uploads(tenant: string, ids: string[]): Promise<Upload[]> {
    const { db, keyring } = this.platform;
    const sql = db.tenant(tenant);
    const rows = ids.length > 0 ? await files.withIds(sql, ids) : [];
    return rows.map((file) => ({
      ...file,
      read: async () =>
        keyring.open(tenant, placeOfUpload(file), await files.sealedBytes(sql, file.id)),
    }));
  }

  saveArtifact(tenant: string, cellId: string, artifact: Artifact): Promise<void> {
    const { db, keyring } = this.platform;
    const sealed = keyring.seal(tenant, `artifact ${artifact.id}`, artifact.bytes);
    const row = { ...artifact, format: SEALED_ARTIFACT };
    return artifacts.insert(db.tenant(tenant), cellId, row, sealed);
  }

  async openArtifact(tenant: string, row: artifacts.ArtifactRow): Promise<Artifact> {
    const { db, keyring } = this.platform;
    const { id, name, mediaType, format } = row;
    const stored = await artifacts.storedBytes(db.tenant(tenant), id);
    const bytes =
      format === PLAIN_ARTIFACT ? stored : keyring.open(tenant, `artifact ${id}`, stored);
    return { id, name, mediaType, bytes };
  }
}

function placeOfUpload({ id, name }: files.FileRow): string {
  return `file ${id} ${name}`;
}
