import { areAllDeclared, columnsOf, fieldsOf } from '@bx/catalog';
import type { CellFact, Json } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import type { Call } from '../call.js';
import { holdsNumbersAsText } from './numbers-as-text.js';

export const SAMPLE_ROWS = 100;
const MAX_TEXT_COLUMNS = 8;
const MAX_NAME_CHARS = 200;

/**
 * Learns a reply's fields, and finds what the model should be told of it. It is given the reply as
 * released, so it can show nothing that a mask or a row rule hides.
 */
export async function studyReply(
  { directory, identity, rights, cell, predictedIds }: Call,
  operation: Operation,
  released: Json,
): Promise<CellFact[]> {
  if (cell.rehearsal || predictedIds) return [];
  const sample = Array.isArray(released) ? released.slice(0, SAMPLE_ROWS) : released;
  const columns = columnsOf(sample);
  // One query's columns say nothing of the next one's.
  if (!operation.offers && !areAllDeclared(operation, columns)) {
    await directory.learned.record(identity.tenant, rights, operation, fieldsOf(sample, operation));
  }
  return columns
    .filter((column) => column.path.length > 0 && holdsNumbersAsText(column))
    .slice(0, MAX_TEXT_COLUMNS)
    .map(({ path }) => ({
      code: 'numbers_as_text',
      field: path.join('.').slice(-MAX_NAME_CHARS),
      source: operation.name,
    }));
}
