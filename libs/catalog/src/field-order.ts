import type { Field, Operation } from '@bx/plugin';
import { plain } from './spelling.js';

const LOOKS_LIKE_A_KEY =
  /(^|[\W_])(?i:id|uuid|guid|key|code|no|number)$|\p{Ll}(I[dD]|UUID|Key|Code|No|Number)$/u;
const RECORDS_A_CHANGE =
  /^(last_?)?(creat(ed?|ion)|modifi(ed|cation)|updated?|changed?|write)_?(at|by|on|date|time|uid)|^(created|modified|updated|last_?modified)$/i;

/** Gives each operation the `keys` among its fields. SAP's, such as `Supplier`, look like any other. */
export function withKeys(operations: Operation[]): Operation[] {
  const addressing = operations
    .flatMap(({ parameters }) => parameters)
    .filter(({ required, inBody }) => required && !inBody);
  const names = new Set(addressing.map(({ name }) => plain(name)));
  return operations.map((operation) => {
    const fields = operation.returns.fields.map(({ name }) => name);
    const declared = operation.returns.keys ?? [];
    const keys = fields.filter((name) => names.has(plain(name)) || declared.includes(name));
    return keys.length > 0 ? { ...operation, returns: { ...operation.returns, keys } } : operation;
  });
}

/** Keys and relations come first, since joins need them, and who changed what when comes last. */
export function keysFirst<T extends Field>(fields: T[], keys: string[] = []): T[] {
  const rank = ({ name, type }: Field): number => {
    if (keys.includes(name)) return 0;
    if (RECORDS_A_CHANGE.test(name)) return 4;
    if (LOOKS_LIKE_A_KEY.test(name)) return 1;
    return /\bdict\b/.test(type) ? 2 : 3;
  };
  return fields.toSorted((a, b) => rank(a) - rank(b));
}
