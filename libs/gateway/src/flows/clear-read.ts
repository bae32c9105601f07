import { BxError, describeDoubt, type Requirement } from '@bx/contract';
import { approvals } from '@bx/governance';
import { calls, type WriteRequest } from '@bx/journal';
import { flowsOf } from '@bx/policy';
import { entryFor } from '../call-record.js';
import type { Call } from '../call.js';
import { assertOwnFailure } from '../failure.js';
import type { PermittedCall } from '../permitted-call.js';
import { refreshed } from '../standing.js';
import { concludeWrite } from '../writes/write-outcome.js';
import { assertNotBarred } from './confidential.js';
import { decide, requirementFor } from './destinations.js';
import { judgeOf } from './judge-of.js';

/**
 * Returns once a read may leave. One whose destination is in doubt is put to a person under a permit:
 * a row of its own in the journal, since the read's is written only when it ends.
 */
export async function clearRead(call: Call, permitted: PermittedCall): Promise<void> {
  const { cell, directory, identity } = call;
  const { operation, args, clearArgs } = permitted;
  // A tool's caller has been asked already.
  if (call.unfinished) return;
  await assertNotBarred(call, [operation.name]);
  const { destinations } = flowsOf(directory.configOf(identity.tenant).flows, operation);
  if (destinations.in(args).length === 0) return;

  // A rehearsal's reads are real, so nothing that is only predicted may vouch for one.
  if (judgeOf(call).hasAssumedApproval) throw cell.interrupt('parked');

  const id = permitIdOf(call);
  if ((await calls.listWithParts(cell.sql, id)).length === 0) {
    const [decision] = await decide(call, [{ callId: call.id, operation, args, clearArgs }]);
    if (!decision?.doubts) return;
    if (!cell.rehearsal) await ask(call, id, { arguments: args, doubts: decision.doubts });
  }
  if (cell.rehearsal) throw cell.interrupt('parked');
  await awaitPermit(call, permitted, await calls.get(cell.sql, id));
}

/** The same in each attempt at the cell. */
function permitIdOf({ cell, identity, matchKey, occurrence }: Call): string {
  const hash = cell.sql.sealer.hash(`permit ${identity.cellId} ${matchKey} ${occurrence}`);
  return hash.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

function ask(call: Call, id: string, request: WriteRequest): Promise<void> {
  const { approvers, cell, identity, journal } = call;
  const sealedRequest = journal.sealRequest(identity.tenant, id, request);
  const permit = { ...entryFor(call), id, matchKey: id, sealedRequest };
  const requirements = [requirementFor(permit.operation, request) as Requirement];
  return cell.exclusively(() =>
    cell.transaction(async (sql) => {
      const entry = { ...permit, kind: 'read', state: 'pending' } as const;
      if (!(await calls.insert(sql, cell.binding, [entry]))) throw cell.interrupt('retry');
      await calls.askTogether(sql, [id]);
      const payload = { arguments: call.args };
      await approvers.ask(sql, identity, { callId: id, round: 0, requirements, payload });
    }),
  );
}

async function awaitPermit(
  call: Call,
  { operation }: PermittedCall,
  permit: calls.CallRow,
): Promise<void> {
  const { approvers, cell, identity, journal } = call;
  try {
    await approvers.awaitApproval(cell, permit.id);
    // Days may have passed.
    const current = await refreshed(call);
    current.rights.authorize(operation);
    await assertNotBarred(current, [operation.name]);
    const signed = await approvals.findForCall(cell.sql, {
      callId: permit.id,
      kind: 'write',
      sends: 0,
    });
    const isSigned = signed && (await approvers.suffice(cell, signed.requirements, signed));
    if (!isSigned || (await calls.get(cell.sql, permit.id)).isStruck) {
      throw new BxError(
        'denied',
        'This read was struck out, or its approver may no longer approve.',
      );
    }
  } catch (error) {
    assertOwnFailure(error);
    const { doubts = [] } = journal.requestOf(identity.tenant, permit);
    const message = [error.message, 'It was asked because:', ...doubts.map(describeDoubt)].join(
      ' ',
    );
    await concludeWrite(call, permit, 'not_sent', { result: null });
    throw new BxError(error.code, message, { details: error.details });
  }
  await concludeWrite(call, permit, 'done', { result: null });
}
