import { BxError, isJsonObject, type Json, type JsonObject } from '@bx/contract';
import { Masker, tokensIn } from '@bx/policy';
import { tokensFor } from '../call.js';
import { withoutEnvelope } from './current/record-print.js';
import type { Write } from './write.js';

/**
 * Refuses a write whose record is outside the caller's rows, before it or after it, or that would
 * erase what is hidden from the caller. Returns whether a role lets it go unattended. `before` is
 * undefined if no read shows the record.
 */
export function checkScope(write: Write, before: Json | undefined): boolean {
  const { call, permitted, facts } = write;
  // A parameter can move a record just as a body field can.
  const { body, ...named } = facts.fields;
  const applied = facts.applyTo(before ?? null);
  const after = isJsonObject(applied) ? { ...applied, ...named } : applied;

  const { operation, clearArgs } = permitted;
  const scope = call.rights.rowScope(operation, clearArgs);
  const erased = hiddenPartErasedBy(write, withoutEnvelope(before ?? null));
  if (!scope.admitsWrite(before, after)) throw scope.refusal();
  if (erased) {
    const message = `This would replace ${erased}, some of which is hidden from you and would be lost. Change only the fields that you see whole.`;
    throw new BxError('denied', message);
  }
  return call.rights.unattendedScope(operation, clearArgs).admitsWrite(before, after);
}

/** Code writes back what it read, which lacks the lines that a row rule hid and any masked values. */
function hiddenPartErasedBy({ call, facts }: Write, record: Json): string | undefined {
  const { rights } = call;
  const [after, body] = [facts.applyTo(record), withoutEnvelope(facts.applyTo(null))];
  if (!facts.record || !isJsonObject(record) || !isJsonObject(after)) return undefined;

  const { operation, args } = facts.record;
  const readable = rights.mayUse(operation)
    ? rights.rowScope(operation, args).reveal(record)
    : record;
  if (!isJsonObject(readable)) return undefined;
  const shown = new Masker(rights.masks, tokensFor(call)).mask(readable) as JsonObject;
  const differs = (view: JsonObject, field: string): boolean =>
    JSON.stringify(view[field]) !== JSON.stringify(record[field]);
  // A token that stands for a repeat, as in a label, is not restored there.
  const keepsToken = (field: string, written: JsonObject): boolean => {
    const tokensOf = (view: JsonObject): Set<string> => new Set(tokensIn(view[field] ?? null));
    return !tokensOf(shown).difference(tokensOf(record)).isDisjointFrom(tokensOf(written));
  };
  return Object.keys(record).find((field) =>
    isJsonObject(body) && Object.hasOwn(body, field)
      ? differs(readable, field) || keepsToken(field, body)
      : !Object.hasOwn(after, field) && differs(shown, field),
  );
}
