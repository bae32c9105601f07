import type { CatalogItem } from '@bx/api';
import type { Operation } from './operation.js';

const MAX_SHOWN_FIELDS = 40;

export function toItem(operation: Operation): CatalogItem {
  const { name, summary, effect } = operation;
  return { name, summary, effect, signature: signatureOf(operation) };
}

export function signatureOf({ name, parameters }: Operation): string {
  const shown = parameters.map(
    (parameter) => `${parameter.name}: ${parameter.type}${parameter.required ? '' : ' = None'}`,
  );
  return `${name}(${shown.join(', ')})`;
}

export function returnsOf({ returns }: Operation, maxFields = MAX_SHOWN_FIELDS): string {
  const fields = returns.fields.slice(0, maxFields).map(({ name, type }) => `${name}: ${type}`);
  if (returns.fields.length > maxFields) fields.push('…');
  if (fields.length === 0) return returns.list ? 'list' : 'Any';
  return returns.list ? `list[{${fields.join(', ')}}]` : `{${fields.join(', ')}}`;
}

export function describeOperation(operation: Operation): string {
  const notes = operation.parameters
    .filter(({ description }) => description)
    .map(({ name, description }) => `  ${name}: ${description}`);
  return [
    `bx.${signatureOf(operation)} -> ${returnsOf(operation, Infinity)}`,
    `  [${operation.effect}] ${operation.summary}`,
    ...notes,
  ].join('\n');
}
