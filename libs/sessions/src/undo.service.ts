import type { AuditLog } from '@bx/audit';
import { BxError } from '@bx/contract';
import { type IdempotentRequest, notFound } from '@bx/governance';
import { cells, runs } from '@bx/journal';
import { type Caller, isAdmin } from '@bx/policy';
import type { Database } from '@bx/runtime';
import type { CellSubmitter } from './cell-submitter.js';
import type { Target } from './tables/undoable.js';

/** Starts the cell that takes back another's writes. The proxy works out which writes that takes. */
export class UndoService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly submitter: CellSubmitter,
  ) {}

  /** Resolves to the id of the new cell. */
  async start(caller: Caller, target: Target, request?: IdempotentRequest): Promise<string> {
    const { kind, id } = target;
    const found = await (kind === 'cell' ? cells : runs).find(this.db.tenant(caller.tenant), id);
    if (!found || (found.subject !== caller.subject && !isAdmin(caller))) throw notFound(kind);
    if (!('result' in found ? found.result : found.endedAt)) {
      throw new BxError('conflict', `This ${kind} has not ended. Wait for it, or cancel it first.`);
    }

    const call = `bx.call("changes", {"undo": {"kind": "${kind}", "id": "${found.id}"}})`;
    const codeIn = (language: string): string => (language === 'python' ? call : `await ${call}`);
    const { agent, sessionId } = found;
    const place = 'result' in found ? { cellId: id, runId: found.runId } : { runId: id };
    // What a key did for a person, it also undoes for them. An admin acts for nobody.
    const onBehalfOf = found.subject === caller.subject ? found.onBehalfOf : undefined;
    return this.submitter.submitAlone(
      caller,
      { agent, onBehalfOf, codeIn },
      request,
      (sql, undoCellId) =>
        this.audit.appendWithin(
          sql,
          { ...caller, onBehalfOf, agent, sessionId, ...place },
          { kind: `${kind}.undo_requested`, detail: { undoCellId } },
        ),
    );
  }
}
