import { BxError } from '@bx/contract';
import type { Field, Operation, Parameter } from '@bx/plugin';
import { keysFirst } from './field-order.js';
import { MORE, partialSignatureOf, resultOf, signatureOf } from './signature.js';
import { type Language, parameterName } from './spelling.js';
import { fitted, typeText } from './type-text.js';

const USUAL_CHARS = 4000;
/** For the line that offers the next page, and for what a cell prints around the text. */
const MARGIN_CHARS = 300;
/** For the records within records. In a write, what to send matters more than what comes back. */
const NESTED_CHARS = {
  read: { parameters: 600, result: 1700 },
  write: { parameters: 2400, result: 300 },
};
const MAX_GLOSSARY_ENTRIES = 10;
const TABLE_LINE_CHARS = 1000;

export interface DescribeOptions {
  /** What the model is shown of a cell. */
  maxChars?: number;
  page?: number;
}

/** `erp.get_orders#2` asks for the second page, in any language and with no further argument. */
export function parseDescribed(asked: string): { name: string; page: number } {
  const [, name = '', page = 1] = /^(?:bx\.)?(.*?)(?:#([1-9]\d*))?$/s.exec(asked) ?? [];
  return { name, page: Number(page) };
}

/** What `bx.describe` prints. The first page is an outline, and the others hold what it left out. */
export function describeOperation(
  operation: Operation,
  language: Language = 'python',
  { maxChars = USUAL_CHARS, page = 1 }: DescribeOptions = {},
): string {
  const room = Math.max(maxChars - MARGIN_CHARS, maxChars / 2);
  const outline = largestOutline(operation, language, room);
  const pages = [
    ...paged([outline.text, ...tableLines(operation, language)], room),
    ...paged(outline.leftOut(), room),
  ];
  const text = pages[page - 1];
  if (text === undefined) {
    const message = `The description of ${operation.name} ends on page ${pages.length}.`;
    throw new BxError('invalid_arguments', message);
  }
  if (page === pages.length) return text;
  return `${text}\n  Page ${page} of ${pages.length}. For more, describe "${operation.name}#${page + 1}".`;
}

/** A wide table takes several lines, since a line is cut where its page ends. */
function tableLines({ offers = [] }: Operation, language: Language): string[] {
  return offers.flatMap(({ name, columns, references }) => {
    const typed = columns.map((column) => `${column.name}: ${typeText(column, language)}`);
    const joins = references.flatMap(({ table, pairs }) =>
      pairs.map(([own, other]) => `  ${name}.${own} = ${table}.${other}`),
    );
    const lines = paged(typed, TABLE_LINE_CHARS).map((some) => some.replaceAll('\n', ', '));
    return [...lines.map((line) => `  Table ${name}: ${line}`), ...joins];
  });
}

interface Outline {
  text: string;
  /** A line for each argument and field that the text does not show in full. */
  leftOut: () => string[];
}

/** Gives up the records within records first, then the notes, and only then the last fields. */
function largestOutline(operation: Operation, language: Language, room: number): Outline {
  const { parameters, returns } = operation;
  const most = Math.max(parameters.length, returns.fields.length);
  const tries: Detail[] = [1, 0.5, 0.25, 0].map((nested) => ({
    nested,
    hasNotes: true,
    names: most,
  }));
  tries.unshift({ nested: 1, hasNotes: true, hasLabels: true, names: most });
  for (let names = most; names > 0; names = Math.floor(names * 0.95)) {
    tries.push({ nested: 0, hasNotes: false, names });
  }
  for (const detail of tries) {
    const outline = outlineOf(operation, language, detail);
    if (outline.text.length <= room) return outline;
  }
  const least = outlineOf(operation, language, { nested: 0, hasNotes: false, names: 0 });
  return { ...least, text: least.text.slice(0, room).toWellFormed() };
}

interface Detail {
  /** The share of `NESTED_CHARS` to use. */
  nested: number;
  hasNotes: boolean;
  /** What the system calls the result's fields. */
  hasLabels?: boolean;
  /** How many of the result's fields, and of the optional arguments, are named. */
  names: number;
}

function outlineOf(operation: Operation, language: Language, detail: Detail): Outline {
  const { effect, summary, description, returns } = operation;
  const nested = NESTED_CHARS[effect];
  const allFields = keysFirst(returns.fields, returns.keys);
  const fields = fitted(allFields.slice(0, detail.names), nested.result * detail.nested);
  const parameters = fitted(
    someParameters(operation, detail.names),
    nested.parameters * detail.nested,
  );
  const noted = detail.hasNotes ? parameters : [];

  const isPartial = parameters.length < operation.parameters.length;
  const signature = isPartial ? partialSignatureOf : signatureOf;
  const more = fields.length < allFields.length ? [MORE] : [];
  const result = { type: resultOf(operation).type, fields: [...fields, ...more] };
  const text = [
    `bx.${signature({ ...operation, parameters }, language)} -> ${typeText(result, language, Infinity)}`,
    `[${effect}] ${summary}`,
    ...(description ? [description] : []),
    ...noted.flatMap((parameter) => noteOn(operation, parameter, language)),
    ...(detail.hasLabels ? labelsOf(fields) : []),
    ...glossaryNotes(operation),
  ].join('\n  ');

  const leftOut = (): string[] => {
    const spelt = (one: Parameter): Parameter => ({
      ...one,
      name: parameterName(operation, one.name, language),
    });
    const shown = [...noted, ...parameters.filter((one) => !one.description)].map(spelt);
    return [
      ...linesBeyond(
        fields.filter((one) => detail.hasLabels || !one.description),
        allFields,
        'returns ',
        language,
      ),
      ...linesBeyond(shown, operation.parameters.map(spelt), 'argument ', language),
    ];
  };
  return { text, leftOut };
}

function labelsOf(fields: Field[]): string[] {
  const labels = fields.flatMap(({ name, description }) =>
    description ? `${name}: ${description}` : [],
  );
  return labels.length > 0 ? [`Fields: ${labels.join('; ')}`] : [];
}

function someParameters({ parameters, returns }: Operation, optional: number): Parameter[] {
  const ranked = keysFirst(parameters, returns.keys).filter(({ required }) => !required);
  const dropped = new Set(ranked.slice(optional));
  return parameters.filter((parameter) => !dropped.has(parameter));
}

/** Each field of `all` that `shown` lacks, by its dotted path: one level, then the next. */
function linesBeyond(shown: Field[], all: Field[], prefix: string, language: Language): string[] {
  const twinOf = (field: Field): Field | undefined => shown.find(({ name }) => name === field.name);
  const own = all
    .filter((field) => !twinOf(field))
    .map(({ name, type, required, description }) =>
      [`${prefix}${name}:`, typeText({ type }, language), required && '(required)', description]
        .filter(Boolean)
        .join(' '),
    );
  const inner = all.flatMap((field) => {
    const within = keysFirst(field.fields ?? []);
    return linesBeyond(twinOf(field)?.fields ?? [], within, `${prefix}${field.name}.`, language);
  });
  return [...own, ...inner];
}

function paged(lines: string[], room: number): string[] {
  const pages: string[] = [];
  for (const line of lines.map((one) => one.slice(0, room).toWellFormed())) {
    const last = pages.at(-1);
    if (last !== undefined && last.length + line.length < room)
      pages.push(`${pages.pop()}\n${line}`);
    else pages.push(line);
  }
  return pages;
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
