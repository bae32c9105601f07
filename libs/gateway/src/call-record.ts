import type { AuditEntry, AuditScope } from '@bx/audit';
import type { Json } from '@bx/contract';
import { type CallOutcome, calls, type finishedReads } from '@bx/journal';
import type { Call } from './call.js';
import { type Chunk, CHUNK_ROWS } from './chunk.js';
import type { CallFailure } from './failure.js';
import { refreshed } from './standing.js';

/** Longer lists are all in chunks, which keeps the call's own record quick to read. */
const MAX_INLINE_ROWS = 20;

/** One of bx's own calls, a script's, or an operation's with a slip of the pen. */
const PLAIN_NAME = /^([a-z_.]{1,80}|scripts\.\p{L}[\p{L}\p{N}_-]{0,63})$/u;

const OUTCOME_BY_CODE: Record<string, string> = {
  denied: 'denied',
  call_limit: 'denied',
  rejected: 'rejected',
  in_doubt: 'in_doubt',
};

/**
 * What is stored of one call before its outcome is released. The audit log gets an intent before
 * each send of a write, any chunks, then the call. The journal gets a read's outcome.
 */
export class CallRecord {
  private startedAt = performance.now();
  private rows: number | undefined;
  private readonly scope: AuditScope;
  private readonly operation: string;
  private readonly args: Json;
  private readonly undoes?: string[];

  /** `subject` is for a read that bx itself makes on the call's behalf. */
  constructor(
    private readonly call: Call,
    subject: Pick<Call, 'id' | 'name' | 'args' | 'undoes'> = call,
  ) {
    this.scope = { ...call.identity, callId: subject.id };
    this.operation = storedName(call, subject.name);
    this.args = subject.args;
    this.undoes = subject.undoes;
  }

  /** For a call that an earlier attempt at the cell began. */
  beganAt(time: Date): void {
    this.startedAt = Math.min(this.startedAt, performance.now() - (Date.now() - time.getTime()));
  }

  /** `askedWith` is the call that names the write's request for approval, if there is one. */
  intent(askedWith?: string): Promise<void> {
    const { operation, args } = this;
    return this.append({
      kind: 'call.intent',
      operation,
      outcome: 'sending',
      detail: { askedWith, undoes: this.undoes },
      payload: { arguments: args },
    });
  }

  async chunk({ stored: { name, json } }: Chunk, place: number): Promise<void> {
    const { journal, identity, id: callId } = this.call;
    await Promise.all([
      this.auditRows(CHUNK_ROWS, { [name]: json }),
      journal.appendChunk(identity.tenant, { cellId: identity.cellId, callId, place }, json),
      saveTokens(this.call),
    ]);
  }

  /** For a list, `result` is the rows that no chunk holds yet. */
  async succeeded(result: Json, maskedFields: Iterable<string>, outcome = 'ok'): Promise<void> {
    await this.append(await this.success(result, maskedFields, outcome));
  }

  /** Audits and journals a read in one commit, unless its rights have gone. `last` is as `result` above. */
  async read(outcome: CallOutcome, last: Json, masked: Iterable<string>): Promise<CallOutcome> {
    const read = await this.finished(outcome);
    const entry = await this.success(last, masked, 'ok');
    if (this.call.cell.rehearsal) await this.append(entry);
    else if (await this.commit(entry, read)) return outcome;
    await this.enter(read);
    return outcome;
  }

  /** For any other call that changed nothing. */
  async journal(outcome: CallOutcome): Promise<CallOutcome> {
    await this.enter(await this.finished(outcome));
    return outcome;
  }

  failed({ code, message, details }: CallFailure): Promise<void> {
    const outcome = OUTCOME_BY_CODE[code] ?? 'failed';
    return this.append(
      this.end(outcome, { code, status: details?.status }, { error: { code, message } }),
    );
  }

  /** False if the read got no place in the journal. */
  private async commit(entry: AuditEntry, read: finishedReads.FinishedRead): Promise<boolean> {
    const sentAt = performance.now();
    const fate = await this.call.audit.appendWithRead(this.scope, entry, read);
    if (fate === 'journalled') this.call.cell.confirm(read.version, sentAt);
    if (fate !== 'outdated') return fate === 'journalled';
    const { version } = (await refreshed(this.call)).identity;
    return this.commit(entry, { ...read, version });
  }

  private async finished(outcome: CallOutcome): Promise<finishedReads.FinishedRead> {
    const { cell, journal, identity, id, predictedIds } = this.call;
    await saveTokens(this.call);
    const sealedOutcome = journal.sealOutcome(identity.tenant, id, { ...outcome, predictedIds });
    const { cellId, attempt } = cell.binding;
    return { ...entryFor(this.call), cellId, attempt, sealedOutcome, version: identity.version };
  }

  private async enter({ id, operation, sealedOutcome }: finishedReads.FinishedRead): Promise<void> {
    const { cell } = this.call;
    // No replay or baseline finds a rehearsed read. It is kept because planned writes can hold what it read.
    const place = cell.rehearsal
      ? ({ id, operation, matchKey: id, occurrence: 0, kind: 'planned' } as const)
      : ({ ...entryFor(this.call), kind: 'read' } as const);
    const entry = { ...place, state: 'done', sealedOutcome } as const;
    if (!(await calls.insert(cell.sql, cell.binding, [entry]))) throw cell.interrupt('retry');
  }

  private auditRows(rows: number, payload: object): Promise<void> {
    this.rows = (this.rows ?? 0) + rows;
    return this.append({
      kind: 'call.chunk',
      detail: { rows, operation: this.operation },
      payload,
    });
  }

  /** A last chunk is committed first: a journalled read can be replayed, so all of it must be on record. */
  private async success(
    result: Json,
    maskedFields: Iterable<string>,
    outcome: string,
  ): Promise<AuditEntry> {
    const isList = Array.isArray(result);
    const rows = isList ? (this.rows ?? 0) + result.length : undefined;
    const detail = { rows, masked: [...maskedFields] };
    const isInline = !isList || (!this.rows && result.length <= MAX_INLINE_ROWS);
    if (!isInline) await this.auditRows(result.length, { rows: result });
    return this.end(outcome, detail, isInline ? { result } : {});
  }

  private end(outcome: string, detail: object, payload: object): AuditEntry {
    const durationMs = Math.round(performance.now() - this.startedAt);
    return {
      kind: 'call',
      operation: this.operation,
      outcome: this.call.cell.rehearsal ? 'rehearsed' : outcome,
      detail: {
        ...detail,
        durationMs,
        predicted: this.call.predictedIds && true,
        undoes: this.undoes,
      },
      payload: { arguments: this.args, ...payload },
    };
  }

  private append(entry: AuditEntry): Promise<void> {
    return this.call.audit.append(this.scope, entry);
  }
}

/** Stores the values behind new tokens, which must happen before the tokens are released. */
export function saveTokens(call: Call, ...parts: Call[]): Promise<void> {
  const { tenant, sessionId } = call.identity;
  const entries = [call, ...parts].flatMap(({ tokens }) => tokens.takeUnsaved());
  return call.journal.vault.save(tenant, sessionId, entries);
}

/** The call's place in the journal. */
export function entryFor(call: Call): Omit<calls.NewCall, 'kind' | 'state'> {
  const { id, name, matchKey, occurrence, clock, recordKey } = call;
  return { id, operation: storedName(call, name), matchKey, occurrence, clock, recordKey };
}

/** Names are stored in the clear, and code can build one from data. Its error, which is sealed, has the whole. */
function storedName({ cell, directory, identity }: Call, name: string): string {
  const tool = cell.tools?.find(name);
  if (tool) return tool.name;
  return PLAIN_NAME.test(name) || directory.has(identity.tenant, name) ? name : '(unknown)';
}
