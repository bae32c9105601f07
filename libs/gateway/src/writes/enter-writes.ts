import type { Requirement } from '@bx/api';
import { ask } from '@bx/approvals';
import { matchKey, type WriteRequest } from '@bx/journal';
import { calls, reservations, type Sql } from '@bx/store';
import { type Call, entryFor } from '../call.js';
import type { PermittedCall } from '../permitted-call.js';

export interface PlannedWrite {
  id: string;
  permitted: PermittedCall;
  request: WriteRequest;
}

type Entry = calls.NewCall & { write: PlannedWrite };

/**
 * Journals a write, or a change set and its writes, and asks for any approval, all in one
 * transaction. Returns the call's own row.
 */
export function enterWrites(
  call: Call,
  writes: PlannedWrite[],
  changeSet?: { reason: string },
): Promise<calls.CallRow> {
  const { platform, cell, identity, journal } = call;
  const { tenant, runId, cellId } = identity;

  const enter = async (sql: Sql): Promise<calls.CallRow> => {
    const entries = writes.map((write) => toEntry(call, write, !!changeSet));
    const unrepeated = matchRepairs(
      entries,
      runId ? await calls.listUnrepaired(sql, runId, cellId) : [],
    );
    const heads = changeSet
      ? [
          {
            ...entryFor(call),
            kind: 'changes',
            state: 'pending',
            sealedRequest: journal.sealRequest(tenant, call.id, changeSet),
          } as const,
        ]
      : [];
    for (const entry of [...heads, ...entries]) {
      if (!(await calls.insert(sql, cell.binding, entry))) throw cell.interrupt('retry');
    }

    const row = await calls.get(sql, call.id);
    const toSend = identity.dryRun ? [] : entries.filter(({ repeatsId }) => !repeatsId);
    const requirements = await requirementsOf(call, sql, toSend, unrepeated);
    if (requirements.length > 0) {
      const { expireMs } = call.directory.approvalsOf(tenant);
      await ask(platform, sql, identity, row, {
        kind: 'write',
        requirements,
        expireMs,
        payload: { arguments: call.args },
      });
    }
    return row;
  };
  // One at a time, so that two identical writes cannot both be answered by the same earlier one.
  return cell.exclusively(() => platform.db.transaction(tenant, enter));
}

function toEntry(call: Call, write: PlannedWrite, isPart: boolean): Entry {
  const { id, permitted, request } = write;
  const { operation, connector, args } = permitted;
  const part = {
    id,
    parentId: call.id,
    operation: operation.name,
    matchKey: matchKey(operation.name, args),
    occurrence: 0,
  };
  return {
    ...(isPart ? part : entryFor(call)),
    kind: 'write',
    state: 'pending',
    target: matchKey(operation.name, connector.inspectWrite(operation, args).path),
    sealedRequest: call.journal.sealRequest(call.identity.tenant, id, request),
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
  { identity, rights, directory }: Call,
  sql: Sql,
  entries: Entry[],
  unrepeated: calls.CallRow[],
): Promise<Requirement[]> {
  const found = new Map<string, Requirement>();
  const need = (requirement: Requirement | undefined): unknown =>
    requirement && found.set(requirement.reason, requirement);
  const rules = directory
    .approvalsOf(identity.tenant)
    .rules.filter((rule) => entries.some(({ operation }) => rule.covers(operation)));
  await reservations.lock(
    sql,
    rules.flatMap((rule) => rule.totalKey(identity) ?? []),
  );
  const user = { subject: identity.subject, roles: identity.roles ?? [] };

  for (const { id, operation, target, write } of entries) {
    const { permitted } = write;
    const { fields } = permitted.connector.inspectWrite(permitted.operation, permitted.args);
    if (rights.needsApproval(permitted.operation)) {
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
  return [...found.values()];
}
