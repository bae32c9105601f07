import type { Field, Operation, Parameter } from '@bx/plugin';
import { resultOf } from '../signature.js';
import { camelName, isIdentifier, parameterName } from '../spelling.js';
import { splitName } from '../split-name.js';
import { JAVASCRIPT_TYPES, rewriteType } from '../type-text.js';
import { type Direction, RecordTypes } from './record-types.js';

const RESULT_TYPES: Record<string, string> = {
  ...JAVASCRIPT_TYPES,
  'date str': 'string',
  'date-time str': 'string',
  dict: 'Record<string, any>',
  File: 'BxFile',
};
const TYPES: Record<Direction, Record<string, string>> = {
  result: RESULT_TYPES,
  argument: {
    ...RESULT_TYPES,
    int: 'number | bigint',
    Decimal: 'number | string',
    'date str': 'string | Date',
    'date-time str': 'string | Date',
  },
};

/** The part of `bx.d.ts` that declares these operations, and the globals. */
export function typescriptStub(operations: Operation[]): string {
  const records = new RecordTypes(
    (name, members) => `interface ${name} {\n${members.map((one) => `  ${one};\n`).join('')}}\n`,
  );
  const connectors = [...Map.groupBy(operations, (operation) => splitName(operation)[0])].map(
    ([connector, own]) => {
      const type = records.freeName(connector);
      const members = own.map((operation) => member(records, operation));
      return { connector, type, text: `interface ${type} {\n${members.join('')}}\n` };
    },
  );

  const attributes = connectors.map(
    (one) => `  readonly ${key(camelName(one.connector))}: ${one.type};\n`,
  );
  const tools = connectors.map(({ type }) => type).join(' & ') || 'object';
  return [
    ...records.declarations,
    ...connectors.map(({ text }) => text),
    `export interface Bx {\n${attributes.join('')}}\n`,
    `declare global {\n  const bx: Bx;\n  const task: Task;\n  const tools: ${tools};\n}\n`,
  ].join('\n');
}

function member(records: RecordTypes, operation: Operation): string {
  const { parameters, effect, summary } = operation;
  const object = (taken: Parameter[]): string => {
    const members = taken.map((one) => {
      const type = typeOf(records, one, `${operation.name} ${one.name}`, 'argument');
      const name = key(parameterName(operation, one.name, 'javascript'));
      return `${name}${one.required ? '' : '?'}: ${type}`;
    });
    return members.length > 0 ? `{ ${members.join('; ')} }` : 'Record<string, never>';
  };

  const forms = [object(parameters)];
  const body = parameters.find(({ name }) => name === 'body');
  if (!body && parameters.some(({ inBody }) => inBody)) {
    const whole = { name: 'body', type: 'dict', required: true };
    forms.push(object([...parameters.filter(({ inBody }) => !inBody), whole]));
  }
  const result = typeOf(records, resultOf(operation), operation.name, 'result');
  const name = key(camelName(splitName(operation)[1]));
  const note = `[${effect}] ${summary}`.replaceAll('*/', '*\\/');
  return `  /** ${note} */\n  readonly ${name}: Operation<${forms.join(' | ')}, ${result}>;\n`;
}

function typeOf(
  records: RecordTypes,
  { type, fields }: Pick<Field, 'type' | 'fields'>,
  hint: string,
  direction: Direction,
): string {
  const member = (field: Field): string => {
    const mark = direction === 'argument' && !field.required ? '?' : '';
    return `${key(field.name)}${mark}: ${typeOf(records, field, field.name, direction)}`;
  };
  return rewriteType(type, {
    name(name) {
      if (name === 'dict' && fields?.length) return records.nameOf(fields, hint, member);
      return /^(".*"|-?\d[\d.e+-]*)$/s.test(name) ? name : (TYPES[direction][name] ?? 'any');
    },
    list: (item) => (item.includes('|') ? `(${item})[]` : `${item}[]`),
    union: (choices) => choices.join(' | '),
  });
}

function key(name: string): string {
  return isIdentifier(name) ? name : JSON.stringify(name);
}
