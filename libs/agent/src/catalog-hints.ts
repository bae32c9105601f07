import { type Language, MAX_OWNERS, type Operation, shortestCall } from '@bx/catalog';

const MISSING_ARGUMENT = /There is no argument "([^"]+)"/;
const CALLED_AMISS = /The signature is bx\.([\w.]+)\(/;
const MISSING_FIELD =
  /(?:KeyError|ColumnNotFoundError|UndefinedVariableError).*?["' ]([\p{L}\p{N}_]+)["']/u;
/** From the Python kernel's own hint. */
const TABLE = /^Hint: (\w+) has the columns: (.*)$/gm;
const ID = /(_id|[a-z]Id)$/;

export interface Fault {
  message: string;
  observation: string;
  language: Language;
}

/** Which of the caller's lists has the argument or the field that the code missed. */
export function whereToFind(fault: Fault, operations: Operation[]): string | undefined {
  const lists = operations.filter(isList);
  const spelt = (some: Operation[]): string =>
    some.map((one) => shortestCall(one, fault.language)).join(' and ');

  const argument = MISSING_ARGUMENT.exec(fault.message)?.[1];
  const takers = lists.filter(({ parameters }) => parameters.some(({ name }) => name === argument));
  if (takers.length > MAX_OWNERS) return undefined;
  if (takers.length > 0) return `"${argument}" is an argument of ${spelt(takers)}.`;

  const field = argument ?? MISSING_FIELD.exec(fault.message)?.[1];
  const owners = lists.filter(({ returns }) => returns.fields.some(({ name }) => name === field));
  if (owners.length === 0 || owners.length > MAX_OWNERS) return undefined;
  const merge = owners.length === 1 ? mergeLine(fault, owners[0]!) : undefined;
  const remedy = merge
    ? `To bring it in, first write: ${merge}`
    : 'If you need fields of two operations, fetch both and merge them on an id that they share.';
  return `"${field}" is a field in the rows of ${spelt(owners)}. ${remedy}`;
}

/** The suffixes keep the table's own column names, which the rest of the code uses. */
function mergeLine({ observation, language }: Fault, owner: Operation): string | undefined {
  if (owner.parameters.some(({ required }) => required)) return undefined;
  const ids = owner.returns.fields.map(({ name }) => name).filter((name) => ID.test(name));
  for (const [, table, columns = ''] of observation.matchAll(TABLE)) {
    const id = ids.find((name) => columns.includes(`'${name}'`));
    if (!id) continue;
    const other = shortestCall(owner, language);
    return `${table} = ${table}.merge(${other}, on="${id}", suffixes=("", "_other"))`;
  }
  return undefined;
}

/** Small models call the operation for one record when they want all of them. */
export function listInstead(fault: Fault, operations: Operation[]): string | undefined {
  const called = CALLED_AMISS.exec(fault.message)?.[1];
  const one = operations.find(({ name }) => name === called);
  if (one?.effect !== 'read' || one.returns.list || one.returns.fields.length === 0)
    return undefined;
  const fieldsOf = ({ returns }: Operation): string =>
    returns.fields.map(({ name }) => name).join();
  const fields = fieldsOf(one);
  const list = operations.find((other) => isList(other) && fieldsOf(other) === fields);
  return (
    list &&
    `bx.${one.name} gets one record. To get them all, write ${shortestCall(list, fault.language)} instead, and filter that.`
  );
}

function isList({ effect, returns }: Operation): boolean {
  return effect === 'read' && returns.list;
}
