import { type AuditLog, chainPosition, signDocument } from '@bx/audit';
import { type Limits, VERSION } from '@bx/config';
import { BxError, hasEnded, type Receipt } from '@bx/contract';
import { type Clearances, notFound, requireAuditor } from '@bx/governance';
import { type Journal, runs, type SealedFiles } from '@bx/journal';
import type { Caller } from '@bx/policy';
import type { Database, Keyring, LiveConfig, Sql } from '@bx/runtime';
import { erasureReaches } from '../tables/erasures.js';
import { Evidence } from './evidence.js';

export class ReceiptService {
  constructor(
    private readonly config: LiveConfig,
    private readonly db: Database,
    private readonly keyring: Keyring,
    private readonly audit: AuditLog,
    private readonly journal: Journal,
    private readonly files: SealedFiles,
    private readonly clearances: Clearances,
  ) {}

  /** Everything needed to see what a run did, and to run its code again, under one signature. */
  async export(caller: Caller, runId: string): Promise<Receipt> {
    requireAuditor(caller);
    const { tenant } = caller;
    const sql = this.db.tenant(tenant);
    const run = await runs.find(sql, runId);
    if (!run) throw notFound('run');
    if (!hasEnded(run.status)) {
      throw new BxError('run_not_ended', 'A run has no receipt until it has ended.');
    }

    const evidence = await new Evidence(sql, this.journal, this.files)
      .of(runId)
      // Checked last, since an erasure may begin during the reading, and may be why it failed.
      .finally(() => assertRetained(sql, run.sessionId));
    // A receipt with parts missing could not be replayed.
    await this.clearances.of(caller).require(run, 'This receipt', 'records');

    const { agent, sessionId } = run;
    await this.audit.append({ ...caller, agent, sessionId, runId }, { kind: 'run.exported' });
    const limits = this.config.tenant(tenant)?.agents.get(agent)?.limits;
    return signDocument(this.keyring, {
      type: 'bx.receipt',
      format: 1,
      tenant,
      at: new Date().toISOString(),
      version: VERSION,
      audit: await chainPosition(sql),
      run: runs.present(run),
      limits: limits && neededForReplay(limits),
      ...evidence,
    } as const);
  }
}

function neededForReplay({ timeoutMs, memoryMb, javascript }: Limits): Receipt['limits'] {
  const { maxCalls, ...rest } = javascript;
  return { timeoutMs, memoryMb, javascript: rest };
}

/** The session's ancestors need no check: none is erased without its forks. */
async function assertRetained(sql: Sql, sessionId: string): Promise<void> {
  if (!(await erasureReaches(sql, sessionId))) return;
  throw new BxError('erased', "This run has no receipt, because its session's journal was erased.");
}
