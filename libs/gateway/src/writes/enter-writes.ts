import type { Requirement } from '@bx/api';
import { ask } from '@bx/approvals';
import { BxError } from '@bx/errors';
import { calls, reservations, type Sql, treeWrites } from '@bx/store';
import { type Call, entryFor, maskerFor } from '../call.js';
import type { Batch } from './batch.js';
import { staleError } from './current/check-records.js';
import type { PreviewedWrite } from './preview.js';
import { History, type Marks, marksOf, type Verdict } from './repeats.js';
import { distinct, requirementsOf, totalsOver } from './requirements.js';
import type { Write } from './write.js';

type Previewed = Batch<PreviewedWrite>;

/** A batch that was kept out of the journal, with the reason. Nothing of it is sent. */
export type Refusals = Map<Previewed, () => Promise<BxError>>;

/** Journals batches that one cell made together, and asks for any approval, in one transaction. */
export function enterWrites(batches: Previewed[]): Promise<Refusals> {
  const { call } = batches[0] as Previewed;
  const { platform, cell, identity } = call;
  const writes = batches.flatMap((batch) => batch.writes);
  const marks = new Map<Write, Marks>(writes.map((write) => [write, marksOf(write)]));

  const enter = async (sql: Sql): Promise<Refusals> => {
    await treeWrites.lock(sql, identity.rootSessionId);
    await reservations.lock(sql, totalsOver(call, writes));
    const history = await History.of(sql, call, marks);

    const refusals: Refusals = new Map();
    const toSend = new Map<Previewed, PreviewedWrite[]>();
    const entries: calls.NewCall[][] = [];
    for (const batch of batches) {
      const verdicts = history.judge(batch.writes, (all) => !refusalOf(batch, all));
      const refusal = refusalOf(batch, verdicts);
      if (refusal) {
        refusals.set(batch, refusal);
        continue;
      }
      entries.push(entriesOf(batch, verdicts, marks));
      toSend.set(
        batch,
        batch.writes.filter(({ place }) => verdicts[place]?.kind === 'new'),
      );
    }
    if (!(await calls.insert(sql, cell.binding, entries.flat()))) throw cell.interrupt('retry');
    if (!identity.dryRun) await askIfNeeded(sql, call, toSend, history);
    return refusals;
  };
  // One at a time, or a cell's threads would hold every connection while they waited for the tree.
  return cell.exclusively(() => platform.db.transaction(identity.tenant, enter));
}

/** Puts the calls to people as one request, or as a further round of the one that names the first. */
export async function askAbout(
  sql: Sql,
  call: Call,
  question: { callId: string; round: number; requirements: Requirement[]; payload?: unknown },
): Promise<void> {
  const { platform, directory, identity } = call;
  const { expireMs } = directory.approvalsOf(identity.tenant);
  const subject = { ...(await calls.get(sql, question.callId)), sends: 0 };
  await ask(platform, sql, identity, subject, { ...question, kind: 'write', expireMs });
}

async function askIfNeeded(
  sql: Sql,
  call: Call,
  toSend: Map<Previewed, PreviewedWrite[]>,
  history: History,
): Promise<void> {
  const suspicions = await history.suspicionsOf([...toSend.values()].flat());
  const asked: Call[] = [];
  const needs: Requirement[] = [];
  for (const [batch, writes] of toSend) {
    const judged = writes.map((write) => ({ write, isUnattended: write.isUnattended }));
    const own = [
      ...(await requirementsOf(sql, call, judged)),
      ...distinct(writes.flatMap((write) => suspicions.get(write) ?? [])),
    ];
    if (own.length > 0) asked.push(batch.call);
    needs.push(...own);
  }
  const [first] = asked;
  if (!first) return;

  await calls.askTogether(
    sql,
    asked.map(({ id }) => id),
  );
  const writes = asked.map(({ id, name, args }) => ({
    callId: id,
    operation: name,
    arguments: args,
  }));
  const payload = writes.length > 1 ? { writes } : { arguments: first.args };
  await askAbout(sql, first, {
    callId: first.id,
    round: 0,
    requirements: distinct(needs),
    payload,
  });
}

function entriesOf(
  batch: Previewed,
  verdicts: Verdict[],
  marks: Map<Write, Marks>,
): calls.NewCall[] {
  const { call: head, writes, hasParts, reason } = batch;
  const { journal, identity } = head;
  const entries = writes.map((write, place): calls.NewCall => {
    const verdict = verdicts[place];
    return {
      ...entryFor(write.call),
      ...marks.get(write),
      ...{ kind: 'write', state: 'pending', parentId: hasParts ? head.id : undefined },
      recordKey: write.recordKey,
      isAgain: write.permitted.isAgain,
      repeatsId: verdict?.kind === 'repair' ? verdict.of.id : undefined,
      sealedRequest: journal.sealRequest(identity.tenant, write.call.id, write.request),
    };
  });
  if (!hasParts) return entries;
  const sealedRequest = journal.sealRequest(identity.tenant, head.id, { reason });
  return [{ ...entryFor(head), kind: 'changes', state: 'pending', sealedRequest }, ...entries];
}

/** The error is made later, since it may need a connection of its own. */
function refusalOf(batch: Previewed, verdicts: Verdict[]): (() => Promise<BxError>) | undefined {
  const { writes } = batch;
  const judged = (kind: Verdict['kind']): PreviewedWrite[] =>
    writes.filter(({ place }) => verdicts[place]?.kind === kind);
  const duplicates = judged('duplicate').map(({ place }) => place);
  const first = verdicts[duplicates[0] ?? -1];
  const stale = judged('new').filter(({ isStale }) => isStale);
  const { objection } = judged('new').find((write) => write.objection) ?? {};
  if (!first && stale.length === 0 && !objection) return undefined;

  return async () => {
    const error =
      first?.kind === 'duplicate'
        ? await duplicateError(batch, duplicates, first.of)
        : (stale.length === 0 && objection) || staleError(writes, stale);
    error.details.applied = judged('repair').map(({ place }) => place);
    return error;
  };
}

async function duplicateError(
  { call, writes, hasParts }: Previewed,
  duplicates: number[],
  earlier: treeWrites.EarlierWrite,
): Promise<BxError> {
  const outcome = await call.journal.outcomeOf(call.identity.tenant, earlier.id);
  const isApplied = !!outcome && 'result' in outcome;
  const result = isApplied ? maskerFor(call).mask(outcome.result) : null;
  const name = writes[duplicates[0] ?? 0]?.permitted.operation.name;
  const fate = isApplied
    ? "was applied already, and its result is in this error's details"
    : earlier.state === 'sending'
      ? 'was sent already, and may have been applied'
      : 'is already on its way';
  const what = hasParts
    ? `Nothing was sent: ${duplicates.length} of ${writes.length} writes repeat an earlier one. The same ${name}`
    : `This was not sent: the same ${name}`;
  const message = `${what} ${fate}. To make it once more on purpose, use bx.${name}.again(…).`;
  const details = { result, callId: earlier.id, ...(hasParts && { duplicates }) };
  return new BxError('duplicate', message, { details });
}
