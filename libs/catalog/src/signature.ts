import type { Field, Operation } from '@bx/plugin';
import { keysFirst } from './field-order.js';
import { type Language, operationName, parameterName } from './spelling.js';
import { typeText } from './type-text.js';

const MAX_SHOWN_FIELDS = 40;
const MAX_BRIEF_CHARS = 160;
export const MORE: Field = { name: '…', type: 'Any' };

export function signatureOf(operation: Operation, language: Language = 'python'): string {
  const shown = operation.parameters.map(({ name, type, required }) => {
    const [keyword, text] = [
      parameterName(operation, name, language),
      typeText({ type }, language),
    ];
    if (required) return `${keyword}: ${text}`;
    return language === 'python' ? `${keyword}: ${text} = None` : `${keyword}?: ${text}`;
  });
  const list = shown.join(', ');
  const isBare = language === 'python' || !list;
  return `${operationName(operation, language)}(${isBare ? list : `{ ${list} }`})`;
}

/** For a list of many: a long signature keeps only what is required. */
export function briefSignatureOf(operation: Operation, language: Language): string {
  const whole = signatureOf(operation, language);
  const parameters = operation.parameters.filter(({ required }) => required);
  if (whole.length <= MAX_BRIEF_CHARS || parameters.length === operation.parameters.length)
    return whole;
  return partialSignatureOf({ ...operation, parameters }, language);
}

/** Marks the signature as one with more arguments than these. */
export function partialSignatureOf(operation: Operation, language: Language): string {
  const comma = operation.parameters.length > 0 ? ', ' : '';
  return signatureOf(operation, language).replace(/( \})?\)$/, `${comma}…$&`);
}

/** The whole result as one type. */
export function resultOf({ returns }: Operation): Pick<Field, 'type' | 'fields'> {
  const { list, fields, type = fields.length > 0 ? 'dict' : 'Any' } = returns;
  if (!list) return { type, fields };
  return { type: type === 'Any' ? 'list' : `list[${type}]`, fields };
}

/** The result's own fields, without those of the records within it. */
export function returnsOf(
  operation: Operation,
  language: Language = 'python',
  maxFields = MAX_SHOWN_FIELDS,
): string {
  const { type, fields = [] } = resultOf(operation);
  if (fields.length <= maxFields) return typeText({ type, fields }, language, 1);
  const first = keysFirst(fields, operation.returns.keys).slice(0, maxFields);
  return typeText({ type, fields: [...first, MORE] }, language, 1);
}
