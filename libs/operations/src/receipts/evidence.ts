import { createHash } from 'node:crypto';
import { recordedArguments } from '@bx/audit';
import {
  BxError,
  emptyResult,
  type Json,
  MAX_RECEIPT_BYTES,
  type Receipt,
  type ReceiptApproval,
  type ReceiptCall,
  type ReceiptCell,
} from '@bx/contract';
import { artifacts, calls, cells, type history, type Journal, type SealedFiles } from '@bx/journal';
import { SEALED, type Sql } from '@bx/runtime';

type CellRow = Pick<
  cells.CellRow,
  'id' | 'sessionId' | 'runId' | 'number' | 'language' | 'code' | 'result'
> & {
  status: ReceiptCell['status'];
  parentId: string | null;
  seed: string;
  fileIds: string[];
  clock: history.Clock | null;
  completed: boolean;
};

/** Reads the cells of one receipt, and gives up as soon as they are over the size limit. */
export class Evidence {
  private bytes = 0;

  constructor(
    private readonly sql: Sql,
    private readonly journal: Journal,
    private readonly files: SealedFiles,
  ) {}

  async of(runId: string): Promise<Pick<Receipt, 'cells' | 'files'>> {
    const cells = await this.cellsOf(runId);
    const ids = cells.flatMap(({ fileIds = [] }) => fileIds);
    const files: Receipt['files'] = [];
    for (const upload of await this.files.uploads(this.sql.tenant, ids)) {
      const base64 = (await upload.read()).toString('base64');
      files.push(this.counted({ id: upload.id, name: upload.name, base64 }));
    }
    return { cells, files };
  }

  /** The run's cells, and the earlier ones that their variables came from. Parents come first. */
  private async cellsOf(runId: string): Promise<ReceiptCell[]> {
    const ids = await this.sql.query<{ id: string }>(
      `WITH RECURSIVE needed AS (
         SELECT id, parent_id FROM cells WHERE tenant = $1 AND run_id = $2
         UNION
         SELECT c.id, c.parent_id FROM cells c JOIN needed ON c.id = needed.parent_id
       )
       SELECT c.id FROM needed JOIN cells c USING (id) JOIN sessions s ON s.id = c.session_id
       ORDER BY s.seq, c.number`,
      [this.sql.tenant, runId],
    );
    const found: ReceiptCell[] = [];
    for (const { id } of ids) found.push(await this.cell(id));
    return found;
  }

  private async cell(id: string): Promise<ReceiptCell> {
    const [{ result, runId, parentId, clock, ...columns }] = (await this.sql.query<CellRow>(
      `SELECT id, session_id, run_id, parent_id, number, status, language, ${SEALED.code.of()},
         ${SEALED.result.of()}, seed, file_ids, ${SEALED.cellClock.of()},
         sealed_output_digest IS NOT NULL AS completed
       FROM cells WHERE tenant = $1 AND id = $2`,
      [this.sql.tenant, id],
    )) as [CellRow];
    const { stdout, stderr, value, valueText, error, notices } = result ?? emptyResult();
    const cell = this.counted({
      ...columns,
      runId: runId ?? undefined,
      parentId: parentId ?? undefined,
      clock: clock ?? undefined,
      ...{ stdout, stderr, value, valueText, error, notices },
      artifacts: await this.artifacts(id),
      approvals: await this.approvals(id),
    });
    return { ...cell, calls: await this.calls(id) };
  }

  private async calls(cellId: string): Promise<ReceiptCall[]> {
    const finishOf = (call: calls.CallRow): number => call.finishedAtMicros ?? Number.MAX_VALUE;
    const rows = await calls.listOfCell(this.sql, cellId);
    const found: ReceiptCall[] = [];
    for (const row of rows.toSorted((a, b) => finishOf(a) - finishOf(b))) {
      found.push(await this.call(row));
    }
    return found;
  }

  private async call(row: calls.CallRow): Promise<ReceiptCall> {
    const { tenant } = this.sql;
    const { id, parentId, operation, kind, state, matchKey, occurrence } = row;
    const { arguments: args, reason, before, after } = this.journal.requestOf(tenant, row);
    const outcome = await this.journal.outcomeOf(tenant, id);
    const chunks: Json[][] = [];
    for await (const rows of outcome ? this.journal.chunksOf(tenant, id, outcome) : []) {
      chunks.push(this.counted(rows));
    }
    const call = this.counted({
      ...{ id, parentId: parentId ?? undefined, operation, kind, state, matchKey, occurrence },
      // The journal keeps only a hash of a read's arguments.
      arguments: args ?? (await recordedArguments(this.sql, id)),
      ...{ reason, before, after },
      ...outcome,
    });
    return { ...call, chunks };
  }

  private async artifacts(cellId: string): Promise<ReceiptCell['artifacts']> {
    const hashed: ReceiptCell['artifacts'] = [];
    for (const row of await artifacts.ofCell(this.sql, cellId)) {
      const { name, mediaType, bytes } = await this.files.openArtifact(this.sql.tenant, row);
      hashed.push({ name, mediaType, sha256: createHash('sha256').update(bytes).digest('hex') });
    }
    return hashed;
  }

  private async approvals(cellId: string): Promise<ReceiptApproval[]> {
    const rows = await this.sql.query<Omit<ReceiptApproval, 'createdAt'> & { createdAt: Date }>(
      `SELECT id, call_id, kind, status, requirements, ${SEALED.decisions.of()}, created_at
       FROM approvals WHERE tenant = $1 AND cell_id = $2 ORDER BY seq`,
      [this.sql.tenant, cellId],
    );
    return rows.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() }));
  }

  private counted<T>(part: T): T {
    this.bytes += Buffer.byteLength(JSON.stringify(part));
    if (this.bytes <= MAX_RECEIPT_BYTES) return part;
    const message = `This run's code, files, results and outputs are over the limit of ${MAX_RECEIPT_BYTES / 2 ** 20} MB for a receipt. The audit log still has them.`;
    throw new BxError('too_large', message);
  }
}
