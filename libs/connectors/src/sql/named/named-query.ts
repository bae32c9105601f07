import type { QueryConfig } from '@bx/config';
import type { Json, JsonObject } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { checkArgumentNames, refuseArguments } from '../../keyword-arguments.js';
import type { StatementShape } from '../database.js';
import { type Nested, type SqlType, TEXT } from '../sql-types.js';
import type { Template } from './named-parameters.js';
import { type ParameterTest, parameterTests } from './parameter-tests.js';
import { tablesReadBy } from './tables-read.js';

export interface NamedQuery {
  operation: Operation;
  template: Template;
  tests: ParameterTest[];
  parameters: { name: string; type: SqlType; required: boolean; fallback: Json }[];
}

/** The types in the catalog are the ones that the database gave, so they cannot drift from the query. */
export function toNamedQuery(
  name: string,
  config: QueryConfig,
  template: Template,
  { parameters: types, columns }: StatementShape,
): NamedQuery {
  const paths = columns.map((column) => column.name);
  const twice = paths.find((path, index) => paths.indexOf(path) !== index);
  if (paths.length === 0) throw new Error('it returns no columns. A query may only read');
  if (twice) throw new Error(`two of its columns are named ${twice}. Rename one with AS`);

  const parameters = template.names.map((own, index) => {
    const { optional, default: fallback = null, description } = config.parameters.get(own) ?? {};
    const type = types[index] ?? TEXT;
    if (fallback !== null && type.write(fallback) === undefined) {
      throw new Error(`the default of ${own} is not ${type.name}`);
    }
    return { name: own, type, required: !optional && fallback === null, fallback, description };
  });
  const fields = columns.map((column) => ({
    name: column.name,
    type: column.type.name,
  }));
  const decimals = fields.filter(({ type }) => type.includes('Decimal')).map((one) => one.name);

  const operation: Operation = {
    name,
    summary: config.summary ?? name.replace(/^.*\./, '').replaceAll('_', ' '),
    effect: 'read',
    parameters: parameters
      .map(({ name, type, required, description }) => ({
        name,
        type: type.name,
        required,
        description,
      }))
      .sort((a, b) => Number(b.required) - Number(a.required)),
    returns: { list: true, fields, paths, decimals },
    tables: tablesReadBy(config.text),
  };
  return { operation, template, parameters, tests: parameterTests(template) };
}

/** The comparisons that the query makes of these arguments. */
export function comparisonsOf({ tests }: NamedQuery, args: JsonObject): JsonObject {
  const terms = tests.map(({ parameter, column, isEquality }) => [
    column,
    isEquality ? '=' : '<>',
    args[parameter] ?? null,
  ]);
  return { terms };
}

/** In the order of the template's names. */
export function bindValues({ operation, parameters }: NamedQuery, args: JsonObject): Nested[] {
  checkArgumentNames(operation, args);
  return parameters.map(({ name, type, required, fallback }) => {
    const value = (Object.hasOwn(args, name) ? args[name] : null) ?? fallback;
    if (value === null && required) throw refuseArguments(operation, `${name} is required.`);
    const written = value === null ? null : type.write(value);
    if (written === undefined) throw refuseArguments(operation, `${name} must be ${type.name}.`);
    if ([written].flat().some((text) => typeof text === 'string' && /[\0\p{Cs}]/u.test(text))) {
      throw refuseArguments(operation, `${name} holds a character that the database cannot take.`);
    }
    return written;
  });
}
