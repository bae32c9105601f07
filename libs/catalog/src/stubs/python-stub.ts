import type { Field, Operation, Parameter } from '@bx/plugin';
import { resultOf } from '../signature.js';
import { isIdentifier, pythonName } from '../spelling.js';
import { splitName } from '../split-name.js';
import { rewriteType } from '../type-text.js';
import { type Direction, RecordTypes } from './record-types.js';

const RESULT_TYPES: Record<string, string> = {
  ...Object.fromEntries('str int float bool None Decimal File'.split(' ').map((one) => [one, one])),
  'date str': 'str',
  'date-time str': 'str',
  dict: 'dict[str, Any]',
  list: 'list[Any]',
};
const TYPES: Record<Direction, Record<string, string>> = {
  result: RESULT_TYPES,
  argument: {
    ...RESULT_TYPES,
    float: '_Number',
    Decimal: '_Number | str',
    File: '_Upload',
    'date str': '_Date',
    'date-time str': '_Date',
    dict: 'Mapping[str, Any]',
  },
};
/** Outside a string: the built-in types that an operation's name could hide. */
const BUILT_IN = /("(?:[^"\\]|\\.)*")|(?<=[ [])(str|int|float|bool|dict|list)\b(?![:(])/g;

/** The part of `bx.pyi` that declares these operations. */
export function pythonStub(operations: Operation[]): string {
  const records = new RecordTypes(
    (name, members) =>
      `${name} = TypedDict("${name}", {\n${members.map((one) => `    ${one},\n`).join('')}}, total=False)\n`,
  );
  const writable = operations.filter((operation) => splitName(operation).every(isIdentifier));
  const connectors = [...Map.groupBy(writable, (operation) => splitName(operation)[0])].map(
    ([connector, own]) => {
      const name = records.freeName(connector);
      const body = own.map((operation) => member(records, operation)).join('');
      const hides = own.some((one) => /^(str|int|float|bool|dict|list)$/.test(splitName(one)[1]));
      const qualified = hides
        ? body.replace(BUILT_IN, (match, text?: string) => text ?? `builtins.${match}`)
        : body;
      return `class ${name}:\n${qualified}\n${pythonName(connector)}: ${name}\n`;
    },
  );
  return [...records.declarations, ...connectors].join('\n');
}

function member(records: RecordTypes, operation: Operation): string {
  const { parameters } = operation;
  const name = pythonName(splitName(operation)[1]);
  const result = typeOf(records, resultOf(operation), operation.name, 'result');
  const note = JSON.stringify(`[${operation.effect}] ${operation.summary}`);
  const method = (own: string, taken: Parameter[]): string =>
    `    def ${own}(${parameterList(records, operation, taken)}) -> ${result}:\n        ${note}\n`;

  const takesWholeBody =
    parameters.some(({ inBody }) => inBody) && !parameters.some((one) => one.name === 'body');
  if (!takesWholeBody) return `    @_operation\n${method(name, parameters)}`;

  const body = { name: 'body', type: 'dict', required: true };
  const forms = [parameters, [...parameters.filter(({ inBody }) => !inBody), body]];
  const overloads = forms.map((form) => `    @overload\n${method('__call__', form)}`);
  const type = records.freeName(`${operation.name} operation`);
  records.declarations.push(`class ${type}(_Operation[..., ${result}]):\n${overloads.join('')}`);
  return `    ${name}: ${type}\n`;
}

function parameterList(records: RecordTypes, operation: Operation, taken: Parameter[]): string {
  const writable = taken.filter(({ name }) => isIdentifier(name) && !name.startsWith('__'));
  const keywords = writable.map((parameter) => {
    const type = typeOf(records, parameter, `${operation.name} ${parameter.name}`, 'argument');
    const optional = /\bNone$/.test(type) ? `${type} = ...` : `${type} | None = ...`;
    return `${pythonName(parameter.name)}: ${parameter.required ? type : optional}`;
  });
  // A body without declared fields takes any keywords.
  const isOpen =
    writable.length < taken.length ||
    operation.parameters.some(
      (one) => one.name === 'body' && !one.inBody && /^(dict|Any)$/.test(one.type),
    );
  const self = writable.some(({ name }) => name === 'self') ? '_self' : 'self';
  const named = keywords.length > 0 ? ['*', ...keywords] : [];
  return [self, ...named, ...(isOpen ? ['**_fields: Any'] : [])].join(', ');
}

function typeOf(
  records: RecordTypes,
  { type, fields }: Pick<Field, 'type' | 'fields'>,
  hint: string,
  direction: Direction,
): string {
  const member = (field: Field): string => {
    const own = typeOf(records, field, field.name, direction);
    return `${JSON.stringify(field.name)}: ${field.required ? `Required[${own}]` : own}`;
  };
  return rewriteType(type, {
    name(name) {
      if (name === 'dict' && fields?.length) {
        const record = records.nameOf(fields, hint, member);
        // Code that builds a record step by step holds it as a plain dict.
        return direction === 'result' ? record : `${record} | dict[str, Any]`;
      }
      if (/^(".*"|-?\d+)$/s.test(name)) return `Literal[${name}]`;
      return TYPES[direction][name] ?? (/^-?\d/.test(name) ? 'float' : 'Any');
    },
    list: (item) => `${direction === 'result' ? 'list' : 'Sequence'}[${item}]`,
    union: unionOf,
  });
}

function unionOf(choices: string[]): string {
  const isLiteral = (choice: string): boolean => choice.startsWith('Literal[');
  const values = choices.filter(isLiteral).map((choice) => choice.slice('Literal['.length, -1));
  const literal = values.length > 0 ? [`Literal[${values.join(', ')}]`] : [];
  return [...literal, ...choices.filter((choice) => !isLiteral(choice))].join(' | ');
}
