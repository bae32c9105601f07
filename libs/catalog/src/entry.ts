import type { CatalogEntry, CatalogField, CatalogItem } from '@bx/contract';
import type { Field, Operation } from '@bx/plugin';
import { describeOperation } from './describe.js';
import { signatureOf } from './signature.js';

type Explanation = Pick<CatalogEntry, 'access' | 'reasons' | 'masks' | 'textMasks' | 'rows'>;

export function toItem(operation: Operation, access: CatalogItem['access']): CatalogItem {
  const { name, summary, effect } = operation;
  return { name, summary, effect, signature: signatureOf(operation), access };
}

/** All that is known of an operation, with what a role may do with it and see of it. */
export function toEntry(operation: Operation, explanation: Explanation): CatalogEntry {
  const { name, summary, description, effect, parameters, returns } = operation;
  const { access, reasons, masks, textMasks, rows } = explanation;
  return {
    ...{ name, summary, description, effect, access, reasons, masks, textMasks, rows },
    signature: signatureOf(operation),
    parameters: flattened(parameters),
    returns: { list: returns.list, type: returns.type, fields: flattened(returns.fields) },
    text: {
      python: describeOperation(operation, 'python'),
      javascript: describeOperation(operation, 'javascript'),
    },
  };
}

function flattened(fields: Field[], prefix = ''): CatalogField[] {
  return fields.flatMap(({ name, type, required, description, fields: inner = [] }) => [
    { name: prefix + name, type, required, description },
    ...flattened(inner, `${prefix}${name}.`),
  ]);
}
