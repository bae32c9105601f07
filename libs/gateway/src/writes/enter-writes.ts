import type { Requirement } from '@bx/api';
import { ask } from '@bx/approvals';
import { matchKey } from '@bx/journal';
import { calls, reservations, type Sql } from '@bx/store';
import { type Call, entryFor } from '../call.js';
import type { PlannedWrite } from './plan-write.js';

type Entry = calls.NewCall & { write: PlannedWrite };

interface Need {
  callId: string;
  requirement: Requirement;
}

interface ChangeSet {
  call: Call;
  reason: string;
}

/**
 * Journals writes, or a change set and its writes, and asks for any approval, all in one
 * transaction. Returns the rows of the calls that the code made.
 */
export function enterWrites(
  writes: PlannedWrite[],
  changeSet?: ChangeSet,
): Promise<calls.CallRow[]> {
  const { call } = changeSet ?? (writes[0] as PlannedWrite);
  const { platform, cell, identity } = call;
  const { tenant, runId, cellId } = identity;

  const enter = async (sql: Sql): Promise<calls.CallRow[]> => {
    const entries = writes.map((write) => toEntry(write, changeSet?.call.id));
    const unrepeated = matchRepairs(
      entries,
      runId ? await calls.listUnrepaired(sql, runId, cellId) : [],
    );
    for (const entry of changeSet ? [headOf(changeSet), ...entries] : entries) {
      if (!(await calls.insert(sql, cell.binding, entry))) throw cell.interrupt('retry');
    }

    const toSend = identity.dryRun ? [] : entries.filter(({ repeatsId }) => !repeatsId);
    const needs = await requirementsOf(call, sql, toSend, unrepeated);
    const made = changeSet ? [call] : writes.map((write) => write.call);
    const asked = made.filter(({ id }) => needs.some(({ callId }) => changeSet || callId === id));
    await askAbout(sql, asked, needs);
    return calls.listByIds(
      sql,
      made.map(({ id }) => id),
    );
  };
  // One at a time, so that two identical writes cannot both be answered by the same earlier one.
  return cell.exclusively(() => platform.db.transaction(tenant, enter));
}

async function askAbout(sql: Sql, asked: Call[], needs: Need[]): Promise<void> {
  const [first] = asked;
  if (!first) return;
  const { platform, directory, identity } = first;
  await calls.askTogether(
    sql,
    asked.map(({ id }) => id),
  );
  const requirements = new Map(needs.map(({ requirement }) => [requirement.reason, requirement]));
  const writes = asked.map(({ id, name, args }) => ({
    callId: id,
    operation: name,
    arguments: args,
  }));
  await ask(platform, sql, identity, await calls.get(sql, first.id), {
    kind: 'write',
    requirements: [...requirements.values()],
    expireMs: directory.approvalsOf(identity.tenant).expireMs,
    payload: writes.length > 1 ? { writes } : { arguments: first.args },
  });
}

function headOf({ call, reason }: ChangeSet): calls.NewCall {
  const sealedRequest = call.journal.sealRequest(call.identity.tenant, call.id, { reason });
  return { ...entryFor(call), kind: 'changes', state: 'pending', sealedRequest };
}

function toEntry(write: PlannedWrite, parentId?: string): Entry {
  const { call, permitted, request } = write;
  const { operation, connector, args } = permitted;
  return {
    ...entryFor(call),
    parentId,
    kind: 'write',
    state: 'pending',
    target: matchKey(operation.name, connector.inspectWrite(operation, args).path),
    sealedRequest: call.journal.sealRequest(call.identity.tenant, call.id, request),
    write,
  };
}

/** Each write of a failed cell answers one identical write of its repair. Returns those left. */
function matchRepairs(entries: Entry[], earlier: calls.UnrepairedWrite[]): calls.CallRow[] {
  const left = [...earlier];
  for (const entry of entries) {
    const index = left.findIndex(
      ({ matchKey, state, superseded }) =>
        matchKey === entry.matchKey && state === 'applied' && !superseded,
    );
    if (index >= 0) entry.repeatsId = left.splice(index, 1)[0]?.id;
  }
  return left;
}

async function requirementsOf(
  { identity, directory }: Call,
  sql: Sql,
  entries: Entry[],
  unrepeated: calls.CallRow[],
): Promise<Need[]> {
  const needs: Need[] = [];
  const rules = directory
    .approvalsOf(identity.tenant)
    .rules.filter((rule) => entries.some(({ operation }) => rule.covers(operation)));
  await reservations.lock(
    sql,
    rules.flatMap((rule) => rule.totalKey(identity) ?? []),
  );
  const user = { subject: identity.subject, roles: identity.roles ?? [] };

  for (const { id, operation, target, write } of entries) {
    const need = (requirement: Requirement | undefined): unknown =>
      requirement && needs.push({ callId: id, requirement });
    const { permitted } = write;
    const { fields } = permitted.connector.inspectWrite(permitted.operation, permitted.clearArgs);
    if (!write.isUnattended) {
      need({ role: 'approver', people: 1, reason: `${operation} needs approval` });
    }
    // It may be the earlier write again, with nothing changed but a timestamp.
    if (unrepeated.some((earlier) => earlier.target === target)) {
      need({
        role: 'approver',
        people: 1,
        reason: `A failed cell of this run already sent a similar ${operation}`,
      });
    }
    for (const rule of rules.filter((one) => one.covers(operation))) {
      const reserve = (amount: number): Promise<number> =>
        reservations.add(sql, rule.totalKey(identity) ?? '', id, amount);
      need(await rule.requirementFor({ operation, args: fields, user }, reserve));
    }
  }
  return needs;
}
