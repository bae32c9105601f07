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
import { approvals } from '@bx/governance';
import { artifacts, calls, cells, type Journal, type SealedFiles } from '@bx/journal';
import type { Sql } from '@bx/runtime';

/** Reads the cells of one receipt, and gives up as soon as they are over the size limit. */
export class Evidence {
  private bytes = 0;

  constructor(
    private readonly sql: Sql,
    private readonly journal: Journal,
    private readonly files: SealedFiles,
  ) {}

  async of(runId: string): Promise<Pick<Receipt, 'cells' | 'files'>> {
    const found = await this.cellsOf(runId);
    const ids = found.flatMap(({ fileIds = [] }) => fileIds);
    const files: Receipt['files'] = [];
    for (const upload of await this.files.uploads(this.sql.tenant, ids)) {
      const base64 = (await upload.read()).toString('base64');
      files.push(this.counted({ id: upload.id, name: upload.name, base64 }));
    }
    return { cells: found, files };
  }

  private async cellsOf(runId: string): Promise<ReceiptCell[]> {
    const ids = await cells.listBehind(this.sql, runId);
    const found: ReceiptCell[] = [];
    for (const { id } of ids) found.push(await this.cell(id));
    return found;
  }

  private async cell(id: string): Promise<ReceiptCell> {
    const { result, runId, parentId, clock, ...columns } = await cells.getRecorded(this.sql, id);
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
    const rows = await approvals.listOfCell(this.sql, cellId);
    return rows.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() }));
  }

  private counted<T>(part: T): T {
    this.bytes += Buffer.byteLength(JSON.stringify(part));
    if (this.bytes <= MAX_RECEIPT_BYTES) return part;
    const message = `This run's code, files, results and outputs are over the limit of ${MAX_RECEIPT_BYTES / 2 ** 20} MB for a receipt. The audit log still has them.`;
    throw new BxError('too_large', message);
  }
}
