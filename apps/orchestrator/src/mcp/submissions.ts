import { createHash, createHmac } from 'node:crypto';
import { BxError, type NewCell } from '@bx/contract';
import { idempotencyKeys, type IdempotentRequest } from '@bx/governance';
import type { Caller } from '@bx/policy';
import type { Database, Keyring } from '@bx/runtime';
import type { CellService, CellSubmitter, SessionService } from '@bx/sessions';

const COUNT_DIGITS = 9;
/** For this long after it has ended, a cell that may have written still bears on new requests. */
const HOLD_MINUTES = 60;

export interface Execution extends NewCell {
  agent: string;
  sessionId?: string;
  idempotencyKey?: string;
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
    const latest = await Promise.all(
      names.map((name) =>
        idempotencyKeys.latestInSeries(sql, caller.subject, boundsOf(name), HOLD_MINUTES),
      ),
    );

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
    const { id } = await this.sessions.create(caller, { agent });
    const sql = this.db.tenant(caller.tenant);
    await idempotencyKeys.joinLastFailure(sql, caller.subject, id, HOLD_MINUTES);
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

function boundsOf(name: string): string[] {
  return ['0', '9'].map((digit) => name + digit.repeat(COUNT_DIGITS));
}
