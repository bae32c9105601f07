import { createHash, createHmac } from 'node:crypto';
import { BxError, type NewCell } from '@bx/contract';
import { idempotencyKeys, type IdempotentRequest } from '@bx/governance';
import type { Caller } from '@bx/policy';
import type { Database, Keyring, Sql } from '@bx/runtime';
import type { CellService, CellSubmitter, SessionService } from '@bx/sessions';
import { HOLD_MINUTES, joinLastFailure } from './new-session.js';

const COUNT_DIGITS = 9;

export interface Execution extends NewCell {
  agent: string;
  sessionId?: string;
  idempotencyKey?: string;
}

interface Earlier {
  key: string;
  requestHash: Buffer;
  cellId: string;
  stillAnswers: boolean;
}

/** Turns MCP requests into sessions and cells. */
export class Submissions {
  constructor(
    private readonly db: Database,
    private readonly keyring: Keyring,
    private readonly sessions: SessionService,
    private readonly cells: CellService,
    private readonly submitter: CellSubmitter,
  ) {}

  /**
   * Queues a cell, unless the request may be an earlier one again. An MCP client re-issues a broken
   * request under a new id, perhaps to another orchestrator, so only its arguments can identify it.
   *
   * Identical requests share a series of idempotency keys, NAME1, NAME2 and so on. The next is taken
   * only when running again cannot repeat a write, and two that take it at once get one cell.
   */
  async submitOnce(
    caller: Caller,
    execution: Execution,
  ): Promise<{ cellId: string; repeated: boolean }> {
    const { agent, sessionId, language, code, dryRun, idempotencyKey } = execution;
    const meaning = JSON.stringify([agent, sessionId, language, code, dryRun]);
    const requestSha256 = createHash('sha256').update(meaning).digest();
    const sql = this.db.tenant(caller.tenant);
    const names = this.namesOf(caller, idempotencyKey ? `key ${idempotencyKey}` : meaning);
    const latest = await Promise.all(names.map((name) => latestOf(sql, caller, name)));

    const earlier = latest.find((one) => one && (idempotencyKey || one.stillAnswers));

    const isSame = earlier?.requestHash.equals(idempotencyKeys.requestHash(sql, requestSha256));
    if (earlier && idempotencyKey && !isSame) {
      const message = 'This idempotencyKey was already used for a different request.';
      throw new BxError('idempotency_key_reused', message);
    }
    if (earlier) return { cellId: earlier.cellId, repeated: true };

    const count = Number(latest[0]?.key.slice(-COUNT_DIGITS) ?? 0) + 1;
    const key = `${names[0]}${String(count).padStart(COUNT_DIGITS, '0')}`;
    return {
      cellId: await this.submit(caller, execution, { key, requestSha256 }),
      repeated: false,
    };
  }

  async newSession(caller: Caller, agent: string): Promise<string> {
    const { id } = await this.sessions.create(caller, agent);
    await joinLastFailure(this.db.tenant(caller.tenant), caller, id);
    return id;
  }

  /**
   * A name is keyed, because it outlives the erasure of the code that it was made from. During a
   * rotation there is one for each secret, sorted so that every orchestrator has the same first.
   */
  private namesOf(caller: Caller, text: string): string[] {
    return this.keyring.all
      .map((keyring) => createHmac('sha256', keyring.derive(caller.tenant, 'mcp requests 1')))
      .map((hmac) => `mcp1${hmac.update(text).digest('hex')}x`)
      .sort();
  }

  private async submit(
    caller: Caller,
    { agent, sessionId, language, code, dryRun }: Execution,
    request: IdempotentRequest,
  ): Promise<string> {
    const { sessions, cells, submitter } = this;
    const cell = { language, code, dryRun };
    if (sessionId) return submitter.submit(caller, sessionId, cell, request);

    const made = await this.newSession(caller, agent);
    const cellId = await submitter.submit(caller, made, cell, request).catch(async (error) => {
      await sessions.end(caller, made);
      throw error;
    });
    // A twin of this request came first, with a session of its own.
    const isSpare = (await cells.get(caller, cellId)).sessionId !== made;
    if (isSpare) await sessions.end(caller, made);
    return cellId;
  }
}

async function latestOf(sql: Sql, caller: Caller, name: string): Promise<Earlier | undefined> {
  const [first, last] = ['0', '9'].map((digit) => name + digit.repeat(COUNT_DIGITS));
  // A call that is not a read is a write, a change set, or a task that may have made either.
  const [row] = await sql.query<Earlier>(
    `SELECT i.key, i.request_hash, i.resource_id AS cell_id,
       coalesce(c.id IS NOT NULL AND c.ended_at IS NULL OR (
         NOT c.dry_run AND c.ended_at > now() - make_interval(mins => $5)
         AND EXISTS (SELECT FROM calls WHERE cell_id = c.id AND kind <> 'read')
       ), false) AS still_answers
     FROM idempotency_keys i LEFT JOIN cells c ON c.id = i.resource_id
     WHERE i.tenant = $1 AND i.subject = $2 AND i.key BETWEEN $3 AND $4
     ORDER BY i.key DESC LIMIT 1`,
    [caller.tenant, caller.subject, first, last, HOLD_MINUTES],
  );
  return row;
}
