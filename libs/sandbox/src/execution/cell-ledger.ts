import { createHash, randomUUID } from 'node:crypto';
import type { AuditEntry, AuditLog, AuditScope } from '@bx/audit';
import {
  type CellResult,
  emptyResult,
  messageOf,
  type Printed,
  retrying,
  statusOfOutcome,
} from '@bx/contract';
import {
  type Artifact,
  calls,
  cellClaims,
  type history,
  type SealedFiles,
  type Upload,
} from '@bx/journal';
import { type Database, isOutage, type Wakeups } from '@bx/runtime';
import type { Execution } from '../sandbox.js';
import { noteCellFailure } from './observe-cell.js';
import { type StopWatch, StopWatcher } from './stop-watch.js';

const BACKOFF = { stepsMs: [500] };

type Cell = cellClaims.ClaimedCell;

export interface Outcome extends Pick<cellClaims.Ending, 'parentId' | 'kept'> {
  execution: Execution;
}

/** A cell's entries in the audit log and the database. No output is stored before its record. */
export class CellLedger {
  private readonly stops: StopWatcher;

  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly wakeups: Wakeups,
    private readonly files: SealedFiles,
  ) {
    this.stops = new StopWatcher(db, wakeups);
  }

  start(tenant: string, cell: Cell): Promise<void> {
    const { language, code, attempt } = cell;
    const entry = {
      kind: 'cell.started',
      detail: { language, attempt },
      payload: { code },
    } as const;
    return this.audit.append(scopeOf(tenant, cell), entry);
  }

  restored(tenant: string, cell: Cell): Promise<void> {
    const entry = { kind: 'session.restored', detail: { afterCellId: cell.headCellId } } as const;
    return this.audit.append(scopeOf(tenant, cell), entry);
  }

  async progress(tenant: string, cell: Cell, added: Printed, all: Printed): Promise<void> {
    const entry = {
      kind: 'cell.output',
      detail: { attempt: cell.attempt },
      payload: added,
    } as const;
    await this.audit.append(scopeOf(tenant, cell), entry);
    await cellClaims.showProgress(this.db.tenant(tenant), cell, all);
    this.wakeups.wake(cell.id);
  }

  /** The files that the cell is given, and the clock that an earlier attempt left. */
  async startingPoint(
    tenant: string,
    cell: Cell,
  ): Promise<{ inputs: Upload[]; clock?: history.Clock }> {
    const clock =
      cell.attempt > 1 ? await calls.latestClock(this.db.tenant(tenant), cell.id) : undefined;
    return { clock, inputs: await this.files.uploads(tenant, cell.fileIds) };
  }

  watchForStop(tenant: string, cell: Cell): StopWatch {
    return this.stops.watch(tenant, cell);
  }

  park(tenant: string, cell: Cell, shutdown: AbortSignal): Promise<void> {
    return outlastOutage(() => cellClaims.park(this.db.tenant(tenant), cell), shutdown);
  }

  async finish(
    tenant: string,
    cell: Cell,
    outcome: Outcome & Pick<CellResult, 'durationMs' | 'notices'>,
    shutdown: AbortSignal,
  ): Promise<void> {
    const { execution, notices, durationMs, parentId, kept } = outcome;
    const { clock, ...output } = execution;
    const files = execution.artifacts.map((artifact) => ({ ...artifact, id: randomUUID() }));
    const listed = files.map(({ bytes, ...artifact }) => ({ ...artifact, size: bytes.length }));
    let result: CellResult = { ...output, notices, durationMs, artifacts: listed };

    try {
      const ending = { status: statusOfOutcome(result.error), result, parentId, kept };
      await this.store(tenant, cell, ending, files, shutdown);
    } catch (error) {
      if (isOutage(error)) throw error;
      const message = `The cell's output is withheld. ${messageOf(error)}`;
      result = { ...emptyResult({ code: 'audit_unavailable', message }), durationMs };
      const ending = { status: statusOfOutcome(result.error), result, parentId };
      await outlastOutage(() => cellClaims.finish(this.db.tenant(tenant), cell, ending), shutdown);
    }
    if (result.error) noteCellFailure(result.error.code);
    this.wakeups.wake(cell.id);
  }

  /** The record and the result are one commit, unless there are files to store between them. */
  private async store(
    tenant: string,
    cell: Cell,
    ending: cellClaims.Ending,
    files: Artifact[],
    shutdown: AbortSignal,
  ): Promise<void> {
    const [sql, scope] = [this.db.tenant(tenant), scopeOf(tenant, cell)];
    const entry = finishedEntry(cell, ending.result, files);
    if (files.length === 0) {
      const act = cellClaims.finishing(sql, cell, ending);
      return outlastOutage(() => this.audit.appendWithAct(scope, entry, act), shutdown);
    }
    await outlastOutage(() => this.audit.append(scope, entry), shutdown);
    for (const file of files)
      await outlastOutage(() => this.files.saveArtifact(tenant, cell.id, file), shutdown);
    await outlastOutage(() => cellClaims.finish(sql, cell, ending), shutdown);
  }
}

function finishedEntry(
  cell: Cell,
  { stdout, stderr, value, valueText, error, facts, durationMs }: CellResult,
  files: Artifact[],
): AuditEntry {
  const hashed = files.map(({ id, name, bytes }) => {
    return { id, name, sha256: createHash('sha256').update(bytes).digest('hex') };
  });
  return {
    kind: 'cell.finished',
    outcome: statusOfOutcome(error),
    detail: { durationMs, attempt: cell.attempt, code: error?.code },
    payload: { stdout, stderr, value, valueText, error, facts, artifacts: hashed },
  };
}

function scopeOf(
  tenant: string,
  { id, subject, onBehalfOf, agent, sessionId, runId }: Cell,
): AuditScope {
  return { tenant, subject, onBehalfOf, agent, sessionId, runId, cellId: id };
}

/** Waiting for Postgres to come back is cheaper than running the cell again. */
function outlastOutage(write: () => Promise<void>, shutdown: AbortSignal): Promise<void> {
  return retrying(BACKOFF, (error) => isOutage(error) && !shutdown.aborted, write);
}
