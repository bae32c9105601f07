import type { AuditEntry, AuditLog, AuditScope } from '@bx/audit';
import type { Json } from '@bx/contract';
import type { finishedReads } from '@bx/journal';

/** Longer lists are all in chunks, which keeps the call's own record quick to read. */
const MAX_INLINE_ROWS = 20;

const OUTCOME_BY_CODE: Record<string, string> = {
  denied: 'denied',
  call_limit: 'denied',
  rejected: 'rejected',
  in_doubt: 'in_doubt',
};

/** One call's audit records: an intent before each send of a write, any chunks, then the call. */
export class CallRecord {
  private startedAt = performance.now();
  private rows: number | undefined;

  constructor(
    private readonly audit: AuditLog,
    private readonly scope: AuditScope,
    private readonly operation: string,
    private readonly args: Json,
    private readonly isRehearsed = false,
  ) {}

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
      detail: { askedWith },
      payload: { arguments: args },
    });
  }

  chunk(rows: Json[]): Promise<void> {
    this.rows = (this.rows ?? 0) + rows.length;
    const detail = { rows: rows.length, operation: this.operation };
    return this.append({ kind: 'call.chunk', detail, payload: { rows } });
  }

  /** For a list, `result` is the rows that no chunk holds yet. */
  async succeeded(result: Json, maskedFields: Iterable<string>, outcome = 'ok'): Promise<void> {
    await this.append(await this.success(result, maskedFields, outcome));
  }

  /** The same, in one commit with the read's place in the journal. False if it got no place. */
  async succeededWith(
    read: finishedReads.FinishedRead,
    result: Json,
    maskedFields: Iterable<string>,
  ): Promise<boolean> {
    const entry = await this.success(result, maskedFields, 'ok');
    if (!this.isRehearsed) return this.audit.appendWithRead(this.scope, entry, read);
    await this.append(entry);
    return false;
  }

  failed({
    code,
    message,
    details,
  }: {
    code: string;
    message: string;
    details?: Record<string, unknown>;
  }): Promise<void> {
    const outcome = OUTCOME_BY_CODE[code] ?? 'failed';
    return this.append(
      this.end(outcome, { code, status: details?.status }, { error: { code, message } }),
    );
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
    if (!isInline) await this.chunk(result);
    return this.end(outcome, detail, isInline ? { result } : {});
  }

  private end(outcome: string, detail: object, payload: object): AuditEntry {
    const durationMs = Math.round(performance.now() - this.startedAt);
    return {
      kind: 'call',
      operation: this.operation,
      outcome: this.isRehearsed ? 'rehearsed' : outcome,
      detail: { ...detail, durationMs },
      payload: { arguments: this.args, ...payload },
    };
  }

  private append(entry: AuditEntry): Promise<void> {
    return this.audit.append(this.scope, entry);
  }
}
