import { BxError, type Json, scalarText } from '@bx/contract';
import { calls } from '@bx/journal';
import { leavesOf, tokensIn } from '@bx/policy';
import type { Call } from '../call.js';
import type { CellScope } from '../cell-scope.js';
import type { Batch } from '../writes/batch.js';

/** The two kinds of made-up id. */
const ID_TEXTS = /9\d{8}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;

const fromDryRuns = new WeakMap<CellScope, Promise<Set<string>>>();

/** The texts in a value that could be made-up ids, masked or not. */
export function possibleIdsIn(value: Json): string[] {
  const texts = leavesOf(value).flatMap(({ leaf }) => scalarText(leaf).match(ID_TEXTS) ?? []);
  return [...new Set([...texts, ...tokensIn(value)])];
}

/** A dry run's variables outlast it, and the system may well have a record with such an id. */
export async function refuseMadeUpIds({ call, writes }: Batch): Promise<void> {
  const texts = writes.flatMap(({ permitted }) => possibleIdsIn(permitted.args));
  if (texts.length === 0) return;
  const loading = fromDryRuns.get(call.cell) ?? idsOfDryRuns(call);
  fromDryRuns.set(call.cell, loading);
  const madeUp = await loading;
  const id = texts.find((text) => madeUp.has(text));
  if (!id) return;
  const message = `${id} is an id that a dry run made up, so nothing was sent. Create the record first, and use its real id.`;
  throw new BxError('invalid_arguments', message);
}

async function idsOfDryRuns({ cell, journal, identity }: Call): Promise<Set<string>> {
  const rows = await calls.listDryWrites(cell.sql, identity.rootSessionId);
  const placeholders = rows.flatMap(
    (row) => journal.requestOf(identity.tenant, row).placeholders ?? [],
  );
  return new Set(placeholders.map(({ text }) => text));
}
