import { createHash, randomUUID } from 'node:crypto';
import type { AuditLog } from '@bx/audit';
import {
  BxError,
  type List,
  type ListQuery,
  MAX_SESSION_FILE_BYTES,
  MAX_SESSION_FILES,
  pageOf,
  type SessionFile,
} from '@bx/contract';
import { assertVisible, type Clearances } from '@bx/governance';
import { type Artifact, artifacts, files, type SealedFiles } from '@bx/journal';
import type { Caller } from '@bx/policy';
import type { Database } from '@bx/runtime';
import type { SessionService } from './session.service.js';

/** Replaced files are kept for replays, so replacing has a bound too. */
const MAX_UPLOADS = 200;

/** The files that a person gives a session, under `inputs/`, and those that its cells make. */
export class FileService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly sealed: SealedFiles,
    private readonly clearances: Clearances,
    private readonly sessions: SessionService,
  ) {}

  async put(caller: Caller, sessionId: string, name: string, bytes: Buffer): Promise<SessionFile> {
    const { tenant } = caller;
    const session = await this.sessions.enter(caller, sessionId);
    this.sessions.assertActive(session);

    const sha256 = createHash('sha256').update(bytes).digest('hex');
    const file = { id: randomUUID(), name, size: bytes.length, sha256 };
    const before = await files.ofSession(this.db.tenant(tenant), sessionId);
    if (before.some((other) => other.name === name && other.sha256 === sha256))
      return present(file);
    keptBeside(file, before);

    await this.db.transaction(tenant, async (sql) => {
      const uploads = await files.lockSession(sql, sessionId);
      if (uploads === undefined) throw new BxError('session_ended', 'This session has ended.');
      if (uploads >= MAX_UPLOADS) throw overLimit(`${MAX_UPLOADS} uploads`);
      const kept = keptBeside(file, await files.ofSession(sql, sessionId));
      await this.sealed.saveUpload(sql, sessionId, file, bytes, kept);
      await this.audit.appendWithin(
        sql,
        { ...caller, agent: session.agent, sessionId },
        {
          kind: 'file.uploaded',
          detail: { id: file.id, size: file.size },
          payload: { name, sha256 },
        },
      );
    });
    return present(file);
  }

  async list(caller: Caller, sessionId: string, page: ListQuery): Promise<List<SessionFile>> {
    const { id } = await this.sessions.get(caller, sessionId);
    const rows = await files.ofSession(this.db.tenant(caller.tenant), id);
    await this.clearances.of(caller).require({ sessionId: id }, 'The list of files');
    return pageOf(rows.map(present), page);
  }

  async artifact(caller: Caller, id: string): Promise<Artifact> {
    const sql = this.db.tenant(caller.tenant);
    const row = await assertVisible(sql, caller, 'artifact', await artifacts.find(sql, id));
    await this.clearances.of(caller).require(row, 'This file');
    return this.sealed.openArtifact(caller.tenant, row);
  }
}

/** The ids of the files that the new one does not replace. Throws if they leave it no room. */
function keptBeside(file: files.FileRow, before: files.FileRow[]): string[] {
  const kept = before.filter(({ name }) => name !== file.name);
  if (kept.length >= MAX_SESSION_FILES) throw overLimit(`${MAX_SESSION_FILES} files`);
  if (kept.reduce((sum, { size }) => sum + size, file.size) > MAX_SESSION_FILE_BYTES) {
    throw overLimit(`${MAX_SESSION_FILE_BYTES / 1e6} MB of files`);
  }
  return kept.map(({ id }) => id);
}

function overLimit(limit: string): BxError {
  return new BxError('too_large', `This file would take the session over its limit of ${limit}.`);
}

function present({ name, size, sha256 }: files.FileRow): SessionFile {
  return { name, path: `inputs/${name}`, size, sha256 };
}
