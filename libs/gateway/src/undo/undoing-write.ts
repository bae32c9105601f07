import { type Json, type JsonObject, scalarText } from '@bx/contract';
import { matchKey } from '@bx/journal';
import type { RelatedCall } from '@bx/plugin';
import { leavesOf, mapLeaves } from '@bx/policy';
import { type Call, maskerFor } from '../call.js';
import { callOfPart } from '../writes/batch.js';
import { withoutEchoes, type Write, writeOf } from '../writes/write.js';
import type { Made } from './inverse.js';

const HIDDEN = '***';

/**
 * A write whose arguments come from the journal, and not from code. They may hold what the caller
 * cannot see, so they are sent as they are and shown masked. `source` is where they were taken from.
 */
export function undoingWrite(
  head: Call,
  { operation, args: clearArgs }: RelatedCall,
  source: Pick<Made, 'args' | 'before'>,
  shown?: JsonObject,
): Write {
  const { directory, identity, rights } = head;
  const { connector } = directory.find(identity.tenant, operation.name, rights);
  rights.authorize(operation);

  const call = callOfPart(head, operation.name, {});
  const args = (call.args = shown ?? masked(call, { operation, args: clearArgs }, source));
  call.matchKey = matchKey(operation.name, args);
  const visible = new Set(leavesOf(args).map(({ leaf }) => scalarText(leaf)));
  for (const { leaf: value } of leavesOf(clearArgs)) {
    // So that an error which repeats the value does not show it.
    if (!visible.has(scalarText(value)))
      call.tokens.noteRestored({ token: HIDDEN, family: '', value });
  }
  try {
    const send = connector.prepare(operation, clearArgs);
    const permitted = { operation, connector, args, clearArgs, send, isAgain: true };
    // Masked keys may all look alike.
    const { recordKey } = writeOf(call, { ...permitted, args: clearArgs }, 0);
    return { ...writeOf(call, permitted, 0), recordKey };
  } catch (error) {
    throw withoutEchoes(call, error);
  }
}

function masked(
  call: Call,
  { operation, args }: RelatedCall,
  source: Pick<Made, 'args' | 'before'>,
): JsonObject {
  const { directory, identity, rights } = call;
  const read = operation.record && directory.find(identity.tenant, operation.record, rights);
  const given = new Set<Json>(leavesOf(source.args).map(({ leaf }) => leaf));
  // Whoever may not read a record learns nothing of it by undoing a write to it.
  const mayRead = source.before === undefined || (read ? rights.mayUse(read.operation) : true);
  const known = mayRead ? args : mapLeaves(args, (leaf) => (given.has(leaf) ? leaf : HIDDEN));
  // Beside its source, a masked value is recognised under any other name too.
  const beside = { ...(known as JsonObject), $before: source.before ?? null, $args: source.args };
  const { $before, $args, ...shown } = maskerFor(call).mask(beside) as JsonObject;
  return shown;
}
