import { BxError, type JsonObject } from '@bx/contract';
import type { FieldUse, Reach } from '@bx/plugin';
import { plainName } from '../field-names.js';
import type { Operation } from '../operation.js';
import type { Rights } from '../rights.js';
import { isToken } from '../tokens/tokenizer.js';
import { maskedIn } from './hidden-in-figures.js';
import type { RelatedRecords, Target } from './related-records.js';

/** Refuses a call that would show, test or write what the caller's masks, rows or rights keep from them. */
export function checkReach(
  rights: Rights,
  operation: Operation,
  args: JsonObject,
  reach: Reach,
): void {
  const related = rights.rows.relatedTo(operation, rights.rolesFor(operation));
  for (const use of reach.uses) {
    checkMasks(rights, use);
    checkRelations(rights, operation, related, use);
  }
  if (reach.isBare) checkBareResult(rights, operation);
  if (reach.summarisedBy && rights.rowScope(operation, args).isChecked) {
    const advice = 'Read the rows with filter and select, and add them up in code.';
    throw denied(
      `The argument ${reach.summarisedBy} would take in records outside your row scope. ${advice}`,
    );
  }
}

function checkMasks({ masks }: Rights, { argument, path, how, equals }: FieldUse): void {
  if (how !== 'tested' || !masks.ruleOver(path)) return;
  if (isToken(equals) && masks.ruleAt(path)?.kind === 'token') return;
  const advice =
    argument === 'search'
      ? 'Use filter with contains() on the fields that you see.'
      : "Only equality with one of the field's tokens is allowed.";
  throw denied(
    `The argument ${argument} searches, filters, sorts or adds up ${path.join('/')}, a masked field. ${advice}`,
  );
}

/** Records that come back are filtered afterwards. Those that only count must all be the caller's to see. */
function checkRelations(
  rights: Rights,
  operation: Operation,
  related: RelatedRecords,
  use: FieldUse,
): void {
  const { argument, path, how, within } = use;
  let { entity } = operation;
  let roles = rights.usableRoles(operation).map(({ name }) => name);
  for (const [step, name] of path.entries()) {
    const target = entity && related.targetOf(entity, name);
    if (!target) return;
    // The parts of a new record are the caller's own words.
    if (how !== 'written' || operation.record) checkAllowed(rights, argument, name, target);

    const isShown = step < within;
    const sights = target.sights.filter(
      (one) =>
        (isShown || one.tests.length === 0) && (!one.needsParent || roles.includes(one.role)),
    );
    const isWhole =
      sights.some(({ needsParent }) => !needsParent) ||
      roles.every((role) => sights.some((one) => one.role === role));
    // A rule that reads the relation must find it as it is.
    const isRuledBy =
      how === 'tested' && rights.rows.needs.some((field) => plainName(field) === plainName(name));
    if (isShown ? sights.length === 0 || isRuledBy : !isWhole) {
      const advice = `Use ${target.reads[0]?.name ?? 'their own operations'} for those.`;
      throw denied(
        `The argument ${argument} reaches ${name}, some of which are outside your row scope. ${advice}`,
      );
    }
    [entity, roles] = [target.entity, sights.map(({ role }) => role)];
  }
}

function checkAllowed(rights: Rights, argument: string, name: string, { reads }: Target): void {
  if (reads.some((read) => rights.agentAllows(read.name) && rights.rolesFor(read).length > 0))
    return;
  const remedy = reads[0] ? `It takes the right to ${reads[0].name}.` : 'No operation shows them.';
  throw denied(`The argument ${argument} reaches ${name}, which you may not read. ${remedy}`);
}

function checkBareResult(rights: Rights, operation: Operation): void {
  const { name } = operation;
  if (!rights.masks.hasFields || maskedIn(rights, operation).length === 0) return;
  if (rights.sides.every((side) => !side.masks.hasFields || side.listsAsUnmaskable(name))) return;
  throw denied(
    `${name} gives a bare value, which may come from a masked field. A role must list it under unmaskable.`,
  );
}

function denied(message: string): BxError {
  return new BxError('denied', message);
}
