import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type CellResult, emptyResult, statusOfOutcome } from '@bx/api';
import type { AuditScope } from '@bx/audit';
import { messageOf } from '@bx/errors';
import type { Platform } from '@bx/platform';
import type { Wakeups } from '@bx/queue';
import type { Execution } from '@bx/sandbox';
import { artifacts, cellClaims, isOutage } from '@bx/store';

const RETRY_MS = 500;

type Cell = cellClaims.ClaimedCell;

export interface Outcome {
  execution: Execution;
  notices: string[];
  sandboxState: cellClaims.SandboxState | null;
}

/** A cell's entries in the audit log and the database. No output is stored before its record. */
export class CellLedger {
  constructor(
    private readonly platform: Platform,
    private readonly wakeups: Wakeups,
  ) {}

  start(tenant: string, cell: Cell): Promise<void> {
    const { language, code } = cell;
    const entry = { kind: 'cell.started', detail: { language }, payload: { code } } as const;
    return this.platform.audit.append(scopeOf(tenant, cell), entry);
  }

  async finish(
    tenant: string,
    cell: Cell,
    { execution, notices, sandboxState, durationMs }: Outcome & { durationMs: number },
    shutdown: AbortSignal,
  ): Promise<void> {
    const sql = this.platform.db.tenant(tenant);
    const files = execution.artifacts.map((artifact) => ({ ...artifact, id: randomUUID() }));
    let result: CellResult = {
      ...execution,
      notices,
      durationMs,
      artifacts: files.map(({ id, name, mediaType }) => ({ id, name, mediaType })),
    };

    try {
      await outlastOutage(() => this.record(tenant, cell, result, files), shutdown);
      for (const file of files)
        await outlastOutage(() => artifacts.insert(sql, cell.id, file), shutdown);
    } catch (error) {
      const message = `The cell's output is withheld. ${messageOf(error)}`;
      result = { ...emptyResult({ code: 'audit_unavailable', message }), durationMs };
    }

    const status = statusOfOutcome(result.error);
    await outlastOutage(
      () => cellClaims.finish(sql, cell, { status, result, sandboxState }),
      shutdown,
    );
    this.wakeups.wake(cell.id);
  }

  private record(
    tenant: string,
    cell: Cell,
    { stdout, stderr, value, valueText, error, durationMs }: CellResult,
    files: artifacts.Artifact[],
  ): Promise<void> {
    const hashed = files.map(({ id, name, bytes }) => {
      return { id, name, sha256: createHash('sha256').update(bytes).digest('hex') };
    });
    return this.platform.audit.append(scopeOf(tenant, cell), {
      kind: 'cell.finished',
      outcome: statusOfOutcome(error),
      detail: { durationMs, code: error?.code },
      payload: { stdout, stderr, value, valueText, error, artifacts: hashed },
    });
  }
}

function scopeOf(tenant: string, { id, subject, agent, sessionId, runId }: Cell): AuditScope {
  return { tenant, subject, agent, sessionId, runId, cellId: id };
}

/** The cell has run and must not run again, so its result waits for Postgres to come back. */
async function outlastOutage(write: () => Promise<void>, shutdown: AbortSignal): Promise<void> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!isOutage(error) || shutdown.aborted) throw error;
      await sleep(RETRY_MS);
    }
  }
}
