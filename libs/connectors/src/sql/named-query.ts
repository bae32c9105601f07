import type { QueryConfig } from '@bx/config';
import { didYouMean, type Json, type JsonObject } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { checkArgumentNames, refuseArguments } from '../keyword-arguments.js';
import type { StatementShape } from './describe-statement.js';
import { numberParameters } from './named-parameters.js';
import type { SqlType } from './postgres-types.js';
import { tablesReadBy } from './tables-read.js';

export interface NamedQuery {
  operation: Operation;
  /** With `$1` for the first of the parameters. */
  text: string;
  parameters: { name: string; type: SqlType; required: boolean; fallback: Json }[];
}

/** The statement as Postgres takes it. Throws if its parameters are not the configured ones. */
export function statementOf({ text, parameters }: QueryConfig): { text: string; names: string[] } {
  const statement = numberParameters(text);
  const stray = [...parameters.keys()].find((name) => !statement.names.includes(name));
  if (stray) throw new Error(`its text has no :${stray}.${didYouMean(stray, statement.names)}`);
  return statement;
}

/** The types in the catalog are the ones that Postgres gave, so they cannot drift from the query. */
export function toNamedQuery(
  name: string,
  config: QueryConfig,
  { parameterOids, columns }: StatementShape,
  typeOf: (oid: number) => SqlType,
): NamedQuery {
  const { text, names } = statementOf(config);
  const paths = columns.map((column) => column.name);
  const twice = paths.find((path, index) => paths.indexOf(path) !== index);
  if (paths.length === 0) throw new Error('it returns no columns. A query may only read');
  if (twice) throw new Error(`two of its columns are named ${twice}. Rename one with AS`);

  const parameters = names.map((own, index) => {
    const { optional, default: fallback = null, description } = config.parameters.get(own) ?? {};
    const type = typeOf(parameterOids[index] ?? 0);
    if (fallback !== null && type.write(fallback) === undefined) {
      throw new Error(`the default of ${own} is not ${type.name}`);
    }
    return { name: own, type, required: !optional && fallback === null, fallback, description };
  });
  const fields = columns.map((column) => ({
    name: column.name,
    type: typeOf(column.dataTypeID).name,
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
    tables: tablesReadBy(text),
  };
  return { operation, text, parameters };
}

/** The values for `$1` onwards. */
export function bindValues({ operation, parameters }: NamedQuery, args: JsonObject): unknown[] {
  checkArgumentNames(operation, args);
  return parameters.map(({ name, type, required, fallback }) => {
    const value = (Object.hasOwn(args, name) ? args[name] : null) ?? fallback;
    if (value === null && required) throw refuseArguments(operation, `${name} is required.`);
    const written = value === null ? null : type.write(value);
    if (written === undefined) throw refuseArguments(operation, `${name} must be ${type.name}.`);
    if ([written].flat().some((text) => typeof text === 'string' && /[\0\p{Cs}]/u.test(text))) {
      throw refuseArguments(operation, `${name} holds a character that Postgres cannot take.`);
    }
    return written;
  });
}
