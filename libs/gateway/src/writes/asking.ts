import type { Requirement } from '@bx/contract';
import { calls, namePlaceholders } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import type { Call } from '../call.js';
import type { Outlook } from '../rehearsal/outlook.js';
import type { Previewed, PreviewedWrite } from './preview.js';
import type { History } from './repeats.js';
import { distinct, requirementsOf, reserve } from './requirements.js';

interface Question {
  calls: Call[];
  needs: Requirement[];
}

/** The request that has named all of these writes already, if one has. */
export function requestCovering(writes: PreviewedWrite[]): string | undefined {
  const askedWith = writes[0]?.planned?.askedWith;
  return writes.every(({ planned }) => planned?.askedWith === askedWith) ? askedWith : undefined;
}

/** Of journalled batches, those that need a new request. One that was planned joins its plan's. */
export async function whatNeedsApproval(
  sql: Sql,
  call: Call,
  toSend: Map<Previewed, PreviewedWrite[]>,
  history: History,
): Promise<Question> {
  const question: Question = { calls: [], needs: [] };
  for (const [batch, writes] of toSend) {
    const askedWith = requestCovering(writes);
    if (askedWith) {
      await reserve(sql, call, writes);
      await calls.askTogether(sql, [batch.call.id], askedWith);
      continue;
    }
    const needs = await needsOf(sql, call, writes, history);
    if (needs.length > 0) question.calls.push(batch.call);
    question.needs.push(...needs);
  }
  return question;
}

/** Puts the calls to people as one request, with the planned writes that would follow them. */
export async function askForApproval(
  sql: Sql,
  call: Call,
  question: Question,
  { writes: planned, output }: Outlook,
  history: History,
): Promise<void> {
  const first = question.calls[0] as Call;
  const writes = [
    ...question.calls.map(({ id, name, args }) => ({
      callId: id,
      operation: name,
      arguments: args,
    })),
    ...planned.map(({ call: { id, name }, request }) => ({
      callId: id,
      operation: name,
      arguments: namePlaceholders(request.arguments, request.placeholders, new Map()),
    })),
  ];
  await calls.askTogether(
    sql,
    writes.map(({ callId }) => callId),
  );
  const { placeholders, ...printed } = output ?? {};
  await call.approvers.ask(sql, first.identity, {
    callId: first.id,
    round: 0,
    requirements: distinct([...question.needs, ...(await needsOf(sql, call, planned, history))]),
    output,
    payload: {
      ...(writes.length > 1 ? { writes } : { arguments: first.args }),
      ...(Object.values(printed).some(Boolean) && {
        output: namePlaceholders(printed, placeholders, new Map()),
      }),
    },
  });
}

async function needsOf(
  sql: Sql,
  call: Call,
  writes: PreviewedWrite[],
  history: History,
): Promise<Requirement[]> {
  const judged = writes.map((write) => ({ write, isUnattended: write.isUnattended }));
  const suspicions = await history.suspicionsOf(writes);
  return distinct([...(await requirementsOf(sql, call, judged)), ...suspicions.values()]);
}
