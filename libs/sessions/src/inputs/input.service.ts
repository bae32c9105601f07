import type { AuditLog } from '@bx/audit';
import {
  type Answered,
  BxError,
  type InputRequest,
  invalidField,
  type Json,
  messageOf,
  type NewAnswer,
} from '@bx/contract';
import { assertVisible, createOnce, type IdempotentRequest, notFound } from '@bx/governance';
import { cells, inputRequests, runs } from '@bx/journal';
import type { Caller } from '@bx/policy';
import { attemptEach, type Database, type Sql, type Wakeups } from '@bx/runtime';
import type { CellDispatcher } from '../cell-dispatcher.js';
import { newTasksTopic } from '../tasks/topics.js';
import { problemWithAnswer } from './question.js';

type Request = Pick<inputRequests.RequestRow, 'id' | 'cellId' | 'kind'>;

/** Closes the requests that cells make of their callers, and lets those cells go on. */
export class InputService {
  constructor(
    private readonly db: Database,
    private readonly audit: AuditLog,
    private readonly wakeups: Wakeups,
    private readonly dispatcher: CellDispatcher,
  ) {}

  async get(caller: Caller, id: string): Promise<InputRequest> {
    return inputRequests.present((await this.findOwn(caller, id)).request);
  }

  async answer(
    caller: Caller,
    id: string,
    given: NewAnswer,
    once?: IdempotentRequest,
  ): Promise<Answered> {
    const { tenant, subject } = caller;
    const { request, cell } = await this.findOwn(caller, id);
    const answer = toAnswer(given);
    await createOnce(this.db, caller, once, async (sql) => {
      if (!(await this.close(sql, request, { ...cell, subject }, answer))) {
        throw await whyClosed(sql, id);
      }
      // Checked last, so that any second answer is refused as one. This undoes the closing.
      assertFits(request, answer);
    });
    await this.resume(tenant, cell);
    return { id, cellId: cell.id, runId: request.rootRunId ?? undefined };
  }

  /** For requests that a person meets by doing something elsewhere, and not by answering. */
  async resolve(
    tenant: string,
    wanted: { subject: string; kind: string; name: string },
  ): Promise<void> {
    for (const request of await inputRequests.listOpenFor(this.db.tenant(tenant), wanted)) {
      await this.closeAndResume(tenant, request, { result: null });
    }
  }

  async expireOverdue(tenant: string): Promise<void> {
    await attemptEach(
      await inputRequests.listOverdue(this.db.tenant(tenant)),
      ({ id }) => ({ requestId: id }),
      (request) => this.closeAndResume(tenant, request),
    );
  }

  private async findOwn(
    caller: Caller,
    id: string,
  ): Promise<{ request: inputRequests.RequestRow; cell: cells.CellRow }> {
    const sql = this.db.tenant(caller.tenant);
    const [request] = await inputRequests.findMany(sql, [id]);
    const cell = request && (await cells.find(sql, request.cellId));
    if (!request || !cell) throw notFound('request');
    if (cell.subject === caller.subject) return { request, cell };
    await assertVisible(sql, caller, 'request', cell);
    throw new BxError('forbidden', 'Only whoever started the run or the cell may answer this.');
  }

  private async closeAndResume(
    tenant: string,
    request: Request,
    answer?: inputRequests.Answer,
  ): Promise<void> {
    const cell = await cells.find(this.db.tenant(tenant), request.cellId);
    if (!cell) return;
    await this.db.transaction(tenant, (sql) => this.close(sql, request, cell, answer));
    await this.resume(tenant, cell);
  }

  /** The answer is not yet masked, so the trail gets it later, with the call. */
  private async close(
    sql: Sql,
    { id, kind }: Request,
    cell: cells.CellFacts,
    answer?: inputRequests.Answer,
  ): Promise<boolean> {
    if (!(await inputRequests.close(sql, id, answer))) return false;
    if (cell.runId) await runs.endWait(sql, cell.runId);
    const outcome = !answer ? 'expired' : 'error' in answer ? 'failed' : 'ok';
    await this.audit.appendWithin(
      sql,
      { ...cell, tenant: sql.tenant, cellId: cell.id },
      { kind: 'input.answered', outcome, detail: { id, kind } },
    );
    return true;
  }

  private resume(tenant: string, { id, sessionId }: cells.CellFacts): Promise<void> {
    this.wakeups.wake(id);
    this.wakeups.wake(newTasksTopic(tenant));
    return this.dispatcher.announceAnswer(tenant, sessionId);
  }
}

function toAnswer({ result, error }: NewAnswer): inputRequests.Answer {
  if (error === undefined) return { result: result as Json };
  return { error: typeof error === 'string' ? error : error.message };
}

function assertFits(request: inputRequests.RequestRow, answer: inputRequests.Answer): void {
  if ('error' in answer || request.kind === 'tool') return;
  if (request.kind !== 'question') {
    throw new BxError('invalid_request', 'result: this request takes none. Follow its link.');
  }
  let problem: string | undefined;
  try {
    problem = problemWithAnswer(request.arguments, answer.result);
  } catch (error) {
    problem = messageOf(error);
  }
  if (problem) throw invalidField({ field: 'result', code: 'invalid' }, `result: ${problem}`);
}

async function whyClosed(sql: Sql, id: string): Promise<BxError> {
  return (await inputRequests.isAnswered(sql, id))
    ? new BxError('already_answered', 'This request has been answered. The first answer stands.')
    : new BxError('request_closed', 'This request has expired, or its cell has been stopped.');
}
