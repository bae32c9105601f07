import { randomUUID } from 'node:crypto';
import type { AuditLog } from '@bx/audit';
import { BxError, type Json } from '@bx/contract';
import type { CallOutcome, Journal } from '@bx/journal';
import { describeSpan, inSpan, isOutage, type Keyring } from '@bx/runtime';
import { CallRecord } from './call-record.js';
import { type Call, type Request, tokensFor } from './call.js';
import { lookUpCatalog } from './catalog-lookup.js';
import type { Directory } from './directory.js';
import { assertOwnFailure, failureOf } from './failure.js';
import { clearRead } from './flows/clear-read.js';
import { consultJournal, mapsAsOne } from './from-journal.js';
import { performQuestion, performToolRead } from './inputs/input-call.js';
import { loadTools, namesTool } from './inputs/supplied-tools.js';
import { performRead } from './perform-read.js';
import { authorize, lookUpTokens } from './permitted-call.js';
import { beginDryRun } from './rehearsal/dry-run.js';
import { assertStanding } from './standing.js';
import { isTask, performTask } from './tasks/task-call.js';
import { isUndo, performUndo } from './undo/perform-undo.js';
import type { Approvers } from './writes/approvers.js';
import { batchOfOne, isBatch, readBatch } from './writes/batch.js';
import { performWrites } from './writes/perform-writes.js';
import { abandonWrite } from './writes/write-outcome.js';

/** Refusals past the budget are audited too, so code that ignores them is finally cut off. */
const REFUSALS_PAST_BUDGET = 100;

/** Takes a sandbox's request from its socket to the business system, and the answer back. */
export class Gateway {
  constructor(
    private readonly directory: Directory,
    private readonly journal: Journal,
    private readonly audit: AuditLog,
    private readonly keyring: Keyring,
    private readonly approvers: Approvers,
  ) {}

  async call({ cell, peer, name, args: given }: Request): Promise<Json> {
    const args = isBatch(name) ? cell.batchParts.join(given) : given;
    if (isBatch(name) || namesTool(name)) await withTools(cell);
    const isWrite = (operation: string): boolean =>
      (cell.tools?.find(operation)?.effect ??
        this.directory.effectOf(cell.sql.tenant, operation)) === 'write';
    if (name === 'map' && !(await mapsAsOne(cell, args, isWrite))) return null;

    const kind = isWrite(name) ? 'writes' : 'calls';
    const number = ++cell.counts[kind];
    const answer = (): Promise<Json> =>
      this.answer({ cell, peer, name, args }, (call) => perform(call, kind, number));
    return cell.track(
      inSpan('call', { kind: 'client', parent: cell.binding.traceparent ?? null }, answer),
    );
  }

  lookUp(request: Request): Promise<Json> {
    const number = ++request.cell.counts.lookups;
    const lookUp = async (call: Call): Promise<CallOutcome> => {
      await loadTools(call.cell);
      return lookUpCatalog(call, number);
    };
    return request.cell.track(this.answer(request, lookUp));
  }

  /** From the journal if the request has been made before, and else by `make`. */
  private async answer(
    request: Request,
    make: (call: Call) => Promise<CallOutcome>,
  ): Promise<Json> {
    const { directory, journal, audit, keyring, approvers } = this;
    const { cell, peer, name } = request;
    try {
      const { recorded, ...place } = await consultJournal(journal, request);
      if (recorded) return unwrap(recorded);

      const isHarmless = !!cell.rehearsal || directory.effectOf(cell.sql.tenant, name) === 'read';
      const identity = (isHarmless && cell.recentIdentity) || (await cell.identify());
      const call: Call = {
        ...{ directory, journal, audit, keyring, approvers },
        ...request,
        ...place,
        ...directory.rulesFor(identity),
        identity,
        id: place.unfinished?.id ?? randomUUID(),
        clock: peer.clock,
        tokens: tokensFor({ keyring, identity }),
      };
      const outcome = await directory.during(() => make(call));
      cell.facts.add(name, outcome);
      return unwrap(outcome);
    } catch (error) {
      // Code that saw an outage could not be replayed, so the attempt is made again instead.
      throw isOutage(error) ? cell.interrupt('retry') : error;
    }
  }
}

/** `number` counts the cell's requests of this kind, this one included. */
async function perform(call: Call, kind: 'calls' | 'writes', number: number): Promise<CallOutcome> {
  const budget = kind === 'writes' ? call.limits.maxChanges : call.limits.maxCalls;
  if (number > budget + REFUSALS_PAST_BUDGET) throw callLimit(kind, budget);
  const record = new CallRecord(call);

  try {
    if (number > budget && !call.unfinished) throw callLimit(kind, budget);
    await assertStanding(call);
    if (isTask(call.name)) return await performTask(call);
    if (call.name === 'ask') return await performQuestion(call);
    if (isUndo(call)) return await performUndo(call);

    if (call.identity.dryRun) await beginDryRun(call);
    const known = await lookUpTokens(call);
    if (isBatch(call.name)) return await performWrites(readBatch(call, call.name, known));
    const permitted = authorize(call, known);
    // Only now is the name known to be the catalog's, and not any text that the code chose.
    describeSpan({ 'bx.operation': permitted.operation.name, 'bx.call.id': call.id });

    const { effect, isSupplied } = permitted.operation;
    if (effect === 'write') return await performWrites(batchOfOne(call, permitted));
    await clearRead(call, permitted);
    return await (isSupplied
      ? performToolRead(call, permitted)
      : performRead(call, permitted, record));
  } catch (error) {
    assertOwnFailure(error);
    const failure = failureOf(call, error);
    await record.failed(failure);
    if (call.unfinished) return abandonWrite(call, call.unfinished, failure);
    // A read that its caller gave up on has no outcome to replay.
    return error.code === 'cancelled' ? { error: failure } : record.journal({ error: failure });
  }
}

function withTools(cell: Request['cell']): Promise<void> {
  return loadTools(cell).catch((error: unknown) => {
    throw isOutage(error) ? cell.interrupt('retry') : error;
  });
}

function callLimit(kind: 'calls' | 'writes', budget: number): BxError {
  const message =
    kind === 'writes'
      ? `A cell may make ${budget} single writes.`
      : `A cell may make ${budget} calls. Fetch one list, not one record at a time.`;
  return new BxError('call_limit', message);
}

function unwrap(outcome: CallOutcome): Json {
  if ('result' in outcome) return outcome.result;
  const { code, message, details } = outcome.error;
  throw new BxError(code, message, { details });
}
