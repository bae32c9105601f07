import type { AuditLog } from '@bx/audit';
import type { Limits } from '@bx/config';
import { BxError, type Json } from '@bx/contract';
import type { ApprovalRequests, Signers } from '@bx/governance';
import {
  type CallOutcome,
  calls,
  type finishedReads,
  type history,
  type Journal,
} from '@bx/journal';
import { CallTokens, Masker, type Rights, Tokenizer } from '@bx/policy';
import { isOutage, type Keyring, type Peer, type Wakeups } from '@bx/runtime';
import { CallRecord } from './call-record.js';
import type { CellIdentity, CellScope } from './cell-scope.js';
import type { Directory } from './directory.js';

/** One of bx's own calls, a script's, or an operation's with a slip of the pen. */
const PLAIN_NAME = /^([a-z_.]{1,80}|scripts\.\p{L}[\p{L}\p{N}_-]{0,63})$/u;
const NOT_OUTCOMES = ['cell_ended', 'audit_unavailable', 'in_doubt'];

/** One request from code that the journal could not answer, with all that is known about it. */
export interface Call {
  audit: AuditLog;
  keyring: Keyring;
  wakeups: Wakeups;
  requests: ApprovalRequests;
  signers: Signers;
  journal: Journal;
  directory: Directory;
  cell: CellScope;
  peer: Peer;
  identity: CellIdentity;
  rights: Rights;
  limits: Limits;

  id: string;
  name: string;
  args: Json;
  matchKey: string;
  occurrence: number;
  clock?: history.Clock;
  tokens: CallTokens;
  /** For a read: the record or list that it shows, if some write changes that. */
  recordKey?: string;
  /** The write as an earlier attempt left it. */
  unfinished?: calls.CallRow;
}

/** A session's tokens stay the same through a rotation, or its joins would silently match nothing. */
export function tokensFor({ keyring, identity }: Pick<Call, 'keyring' | 'identity'>): CallTokens {
  return new CallTokens(new Tokenizer(keyring.pinnedTo(identity.keyringId), identity.tenant));
}

export function maskerFor({ rights, tokens }: Call): Masker {
  return new Masker(rights.masks, tokens);
}

/** Stores the values behind new tokens, which must happen before the tokens are released. */
export function saveTokens(call: Call, ...parts: Call[]): Promise<void> {
  const { tenant, sessionId } = call.identity;
  const entries = [call, ...parts].flatMap(({ tokens }) => tokens.takeUnsaved());
  return call.journal.vault.save(tenant, sessionId, entries);
}

export function recordFor(call: Call, subject: Pick<Call, 'id' | 'name' | 'args'>): CallRecord {
  const { audit, identity, cell } = call;
  return new CallRecord(
    audit,
    { ...identity, callId: subject.id },
    storedName(call, subject.name),
    subject.args,
    !!cell.rehearsal,
  );
}

/** The call's place in the journal. */
export function entryFor(call: Call): Omit<calls.NewCall, 'kind' | 'state'> {
  const { id, name, matchKey, occurrence, clock, recordKey } = call;
  return { id, operation: storedName(call, name), matchKey, occurrence, clock, recordKey };
}

/** Names are stored in the clear, and code can build one from data. Its error, which is sealed, has the whole. */
function storedName({ directory, identity }: Call, name: string): string {
  return PLAIN_NAME.test(name) || directory.has(identity.tenant, name) ? name : '(unknown)';
}

/**
 * Journals a call that changed nothing, before its outcome is released. `record` may do that in one
 * commit with the call's audit record, and says whether it did.
 */
export async function journalFinished(
  call: Call,
  outcome: CallOutcome,
  record?: (read: finishedReads.FinishedRead) => Promise<boolean>,
): Promise<CallOutcome> {
  const { cell, journal, identity } = call;
  await saveTokens(call);
  const sealedOutcome = journal.sealOutcome(identity.tenant, call.id, outcome);
  const { cellId, attempt } = cell.binding;
  const isEntered = await record?.({ ...entryFor(call), cellId, attempt, sealedOutcome });
  if (isEntered) return outcome;

  const place = cell.rehearsal
    ? rehearsedEntryFor(call)
    : { ...entryFor(call), kind: 'read' as const };
  const entry = { ...place, state: 'done', sealedOutcome } as const;
  if (!(await calls.insert(cell.sql, cell.binding, [entry]))) throw cell.interrupt('retry');
  return outcome;
}

/** No replay or baseline finds it. It is kept because planned writes can hold what a rehearsal read. */
function rehearsedEntryFor(call: Call): Omit<calls.NewCall, 'state'> {
  const { id, operation } = entryFor(call);
  return { id, operation, matchKey: id, occurrence: 0, kind: 'planned' };
}

/** Rethrows what is not the call's own failure, and so must not become its outcome. */
export function assertOwnFailure(error: unknown): asserts error is BxError {
  const isOwn = error instanceof BxError && !NOT_OUTCOMES.includes(error.code);
  if (!isOwn || isOutage(error)) throw error;
}
