import type { Field, Operation, Parameter } from './operation.js';
import { type Language, operationName, parameterName } from './spelling.js';
import { fitted, typeText } from './type-text.js';

const MAX_SHOWN_FIELDS = 40;
const MAX_BRIEF_CHARS = 160;
/** For the records within records. In a write, what to send matters more than what comes back. */
const NESTED_CHARS = {
  read: { parameters: 600, result: 1700 },
  write: { parameters: 2400, result: 300 },
};
const MAX_GLOSSARY_ENTRIES = 10;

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
  const required = signatureOf({ ...operation, parameters }, language);
  return required.replace(/( \})?\)$/, `${parameters.length > 0 ? ', ' : ''}…$&`);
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
  const more = fields.length > maxFields ? [{ name: '…', type: 'Any' }] : [];
  return typeText({ type, fields: [...fields.slice(0, maxFields), ...more] }, language, 1);
}

/** What `bx.describe` prints. It aims to fit in what a model is shown of a cell. */
export function describeOperation(operation: Operation, language: Language = 'python'): string {
  const { effect, summary, description, parameters } = operation;
  const { type, fields = [] } = resultOf(operation);
  const shape = { type, fields: fitted(fields, NESTED_CHARS[effect].result) };
  return [
    `bx.${signatureOf(operation, language)} -> ${typeText(shape, language, Infinity)}`,
    `[${effect}] ${summary}`,
    ...(description ? [description] : []),
    ...fitted(parameters, NESTED_CHARS[effect].parameters).flatMap((parameter) =>
      noteOn(operation, parameter, language),
    ),
    ...glossaryNotes(operation),
  ].join('\n  ');
}

function noteOn(operation: Operation, parameter: Parameter, language: Language): string[] {
  const shape = parameter.fields && typeText(parameter, language, Infinity);
  const note = [parameter.description, shape].filter(Boolean).join(' ');
  return note ? [`${parameterName(operation, parameter.name, language)}: ${note}`] : [];
}

/** A long glossary does not fit the prompt, so each operation shows the words that it uses. */
function glossaryNotes(operation: Operation): string[] {
  const { name, summary, parameters, returns, glossary = {} } = operation;
  const names = [...parameters, ...returns.fields].map((field) => field.name);
  const plain = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  const own = plain([name, summary, ...names].join('|'));
  return Object.entries(glossary)
    .filter(([term]) => own.includes(plain(term)))
    .slice(0, MAX_GLOSSARY_ENTRIES)
    .map(([term, meaning]) => `"${term}" means: ${meaning}`);
}
