// The calls that a cell's own caller answers: its tools, and questions.

import { BxError, isJsonObject, type Json, type JsonObject, questionSchema } from '@bx/contract';
import { type CallOutcome, calls } from '@bx/journal';
import type { Reply } from '@bx/plugin';
import { schemasOf } from '@bx/sessions';
import { CallRecord, entryFor } from '../call-record.js';
import type { Call } from '../call.js';
import { Disclosure } from '../disclosure.js';
import type { PermittedCall } from '../permitted-call.js';
import { refreshed } from '../standing.js';
import { concludeWrite } from '../writes/write-outcome.js';
import { askCaller } from './ask-caller.js';

/** The person's own words are not masked, any more than their goal is. */
export async function performQuestion(call: Call): Promise<CallOutcome> {
  const { directory, identity } = call;
  const agents = directory.configOf(identity.tenant).agents;
  if ([identity.agent, ...identity.parentAgents].some((name) => !agents.get(name)?.mayAsk)) {
    throw new BxError('denied', 'This agent may not ask questions.');
  }
  const question = readQuestion(call.args);
  const row = await enter(call);
  const result = await askCaller(call, { kind: 'question', name: 'ask', arguments: question });
  await new CallRecord(call).succeeded(result, []);
  return concludeWrite(call, row, 'done', { result });
}

export async function performToolRead(call: Call, permitted: PermittedCall): Promise<CallOutcome> {
  const record = new CallRecord(call);
  const row = await enter(call);
  const reply = await permitted.send({ ...call.identity, callId: call.id });
  // Days may have passed.
  const disclosure = new Disclosure(await refreshed(call), permitted);
  const result = await disclosure.ofRead(
    reply as Extract<Reply, { kind: 'value' }>,
    permitted.first,
  );
  await record.succeeded(result, disclosure.maskedFields);
  return concludeWrite(call, row, 'done', { result, facts: disclosure.withheld });
}

/** Journalled before it is asked, with the cell's clock, so that a replay comes to the same call. */
async function enter(call: Call): Promise<calls.CallRow> {
  const { cell } = call;
  if (cell.rehearsal) throw cell.interrupt('parked');
  if (call.unfinished) return call.unfinished;
  const entry = { ...entryFor(call), kind: 'read', state: 'pending' } as const;
  // In line, so that the caller sees its requests in the order of the calls.
  const isEntered = await cell.exclusively(() => calls.insert(cell.sql, cell.binding, [entry]));
  if (!isEntered) throw cell.interrupt('retry');
  return (call.unfinished = await calls.get(cell.sql, call.id));
}

function readQuestion(args: Json): JsonObject {
  const [issue] = questionSchema.safeParse(args).error?.issues ?? [];
  if (issue || !isJsonObject(args)) {
    const usage = 'bx.ask takes a question, and perhaps a list of choices or a JSON Schema';
    throw new BxError('invalid_arguments', `${usage}. ${issue?.path.join('.')}: ${issue?.message}`);
  }
  const question = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  schemasOf(question);
  return question;
}
