import { shortestCall, splitName } from '@bx/catalog';
import type { Cell } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import {
  failedCall,
  isList,
  languageOf,
  missingField,
  ownersOf,
} from '../observing/catalog-hints.js';

const WRONG_KIND_OF_ID =
  'Is that id one of this kind of record? If it is the id of another kind, get that record first and read the id you need from it.';

/** The very line or call to write, which a small model cannot work out from a description. */
export function exactRepair(cell: Cell, operations: Operation[]): string | undefined {
  const call = failedCall(cell);
  const called = operations.find(({ name }) => name === call?.operation);
  if (!call || !called) return mergeLine(cell, operations);
  if (called.effect !== 'read' || called.returns.list) return undefined;
  if (call.status === 404) return WRONG_KIND_OF_ID;
  return call.errorCode === 'invalid_arguments' ? listInstead(cell, called, operations) : undefined;
}

/** Small models call the operation for one record when they want all of them. */
function listInstead(cell: Cell, one: Operation, operations: Operation[]): string | undefined {
  const fieldsOf = ({ returns }: Operation): string =>
    returns.fields.map(({ name }) => name).join();
  const fields = fieldsOf(one);
  const list = fields && operations.find((other) => isList(other) && fieldsOf(other) === fields);
  if (!list) return undefined;
  return `bx.${one.name} gets one record. To get them all, write ${shortestCall(list, languageOf(cell))} instead, and filter that.`;
}

/**
 * Only on the list's own id, as `supplier_id` is of `get_suppliers`, and in a form that can neither
 * repeat a row nor drop one. The suffixes keep the names that the rest of the code uses.
 */
function mergeLine(cell: Cell, operations: Operation[]): string | undefined {
  const { field, tables = [] } = missingField(cell) ?? {};
  const [owner, another] = ownersOf(field, operations);
  if (!owner || another || owner.parameters.some(({ required }) => required)) return undefined;

  const id = owner.returns.fields.find(({ name }) => isOwnId(name, owner))?.name;
  const table = id && tables.find(({ columns }) => columns.includes(id))?.name;
  if (!table) return undefined;
  const other = shortestCall(owner, 'python');
  const options = `on="${id}", how="left", validate="many_to_one", suffixes=("", "_other")`;
  return `"${field}" is a field in the rows of ${other}. To bring it in, first write: ${table} = ${table}.merge(${other}, ${options})`;
}

function isOwnId(field: string, list: Operation): boolean {
  const noun = /^(\w+?)(_id|I[dD])$/.exec(field)?.[1]?.replaceAll('_', '').toLowerCase();
  const name = splitName(list)[1].replaceAll('_', '');
  return !!noun && [`${noun}s`, `${noun}es`].some((plural) => name.endsWith(plural));
}
