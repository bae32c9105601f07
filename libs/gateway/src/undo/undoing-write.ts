import { type Json, type JsonObject, scalarText } from '@bx/contract';
import { matchKey } from '@bx/journal';
import type { RelatedCall } from '@bx/plugin';
import { leavesOf, mapLeaves } from '@bx/policy';
import { type Call, maskerFor } from '../call.js';
import { callOfPart } from '../writes/batch.js';
import { withoutEchoes, type Write, writeOf } from '../writes/write.js';
import type { Made } from './made.js';

const HIDDEN = '***';

/**
 * A write whose arguments come from the journal, and not from code. They may hold what the caller
 * cannot see, so they are sent as they are and shown masked. `source` is the write that they were
 * taken from, or how an earlier attempt showed them.
 */
export function undoingWrite(
  head: Call,
  { operation, args: clearArgs }: RelatedCall,
  source: Made | { shown: JsonObject },
): Write {
  const { directory, identity, rights } = head;
  const { connector } = directory.find(identity.tenant, operation.name, rights);
  rights.authorize(operation);

  const call = callOfPart(head, operation.name, {});
  const args = (call.args = 'shown' in source ? source.shown : masked(call, clearArgs, source));
  call.matchKey = matchKey(operation.name, args);
  const visible = textsIn(args);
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

/** What the caller could not see in the source stays hidden, under whichever name it is now passed. */
function masked(call: Call, args: JsonObject, source: Made): JsonObject {
  const { rights } = call;
  const { before = null, result, facts } = source;
  const read = facts.record;
  const mayRead = read && rights.mayUse(read.operation);
  const readable = mayRead && rights.rowScope(read.operation, read.args).reveal(before);
  const masker = maskerFor(call);
  const seen = [source.args, result, readable || null].map((part) => masker.mask(part));
  const hidden = textsIn([source.args, result, before]).difference(textsIn(seen));

  // Beside its source, a masked value keeps its token.
  const beside = { ...args, $before: before, $args: source.args, $result: result };
  const { $before, $args, $result, ...shown } = masker.mask(beside) as JsonObject;
  return mapLeaves(shown, (leaf) => (hidden.has(scalarText(leaf)) ? HIDDEN : leaf)) as JsonObject;
}

function textsIn(value: Json): Set<string> {
  return new Set(leavesOf(value).map(({ leaf }) => scalarText(leaf)));
}
