import type { Requirement } from '@bx/contract';
import type { FlowVerdict, Outgoing } from '@bx/governance';
import type { WriteRequest } from '@bx/journal';
import type { Call } from '../call.js';
import type { Write } from '../writes/write.js';
import { assertNotBarred } from './confidential.js';
import { judgeOf } from './judge-of.js';

/** It is journalled with the call, so that no later attempt decides otherwise. */
export type FlowDecision = Omit<FlowVerdict, 'vouched'>;

/** Throws if a write is barred, and else says of each which of its destinations a person must see. */
export async function judgeWrites(call: Call, writes: Write[]): Promise<Map<Write, FlowDecision>> {
  await assertNotBarred(
    call,
    writes.map(({ permitted }) => permitted.operation.name),
  );
  // A dry run sends nothing, and an undo only what the journal has.
  const judged = call.identity.dryRun ? [] : writes.filter((write) => !write.call.undoes);
  const decisions = await decide(
    call,
    judged.map(({ call: { id }, permitted, shownFacts, facts }) => ({
      callId: id,
      operation: permitted.operation,
      args: shownFacts.fields,
      clearArgs: facts.fields,
    })),
  );
  return new Map(judged.map((write, place) => [write, decisions[place] ?? {}]));
}

export async function decide(
  call: Call,
  outgoing: (Outgoing & { callId: string })[],
): Promise<FlowDecision[]> {
  const verdicts = await judgeOf(call).judge(outgoing);
  return Promise.all(
    outgoing.map(async ({ callId, operation }, place) => {
      const { vouched, ...decision } = verdicts[place] ?? {};
      const { doubts } = decision;
      if ((vouched ?? doubts) && !call.cell.rehearsal) {
        const outcome = doubts ? 'doubted' : 'vouched';
        await call.audit.append(
          { ...call.identity, callId },
          { kind: 'flow.judged', operation: operation.name, outcome, payload: { vouched, doubts } },
        );
      }
      return decision;
    }),
  );
}

/** Reasons are stored in the clear, so this names no value, nor a key that code may have chosen. */
export function requirementFor(name: string, { doubts }: WriteRequest): Requirement | undefined {
  const reason = `${name} has a destination that may come from untrusted text`;
  return doubts && { role: 'approver', people: 1, reason };
}
