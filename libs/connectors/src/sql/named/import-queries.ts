import type { QueryConfig } from '@bx/config';
import { BxError, didYouMean, messageOf } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import type { Database } from '../database.js';
import { findParameters, type Template } from './named-parameters.js';
import { type NamedQuery, toNamedQuery } from './named-query.js';

/** Has the database check each query, and say what it takes and returns. None of them is run. */
export async function importQueries(
  connector: string,
  configs: Map<string, QueryConfig>,
  database: Database,
  signal: AbortSignal,
): Promise<NamedQuery[]> {
  const queries: NamedQuery[] = [];
  for (const [name, config] of configs) {
    const template = checked(name, () => templateOf(config, database));
    const shape = await database.describe(template, signal).catch((error: unknown) => {
      if (!(error instanceof UpstreamError)) throw error;
      throw new UpstreamError(`queries.${name}: ${error.message}`, error.facts);
    });
    queries.push(
      checked(name, () => toNamedQuery(`${connector}.${name}`, config, template, shape)),
    );
  }
  return queries;
}

function templateOf({ text, parameters }: QueryConfig, { parameterSyntax }: Database): Template {
  const template = findParameters(text, parameterSyntax);
  const stray = [...parameters.keys()].find((name) => !template.names.includes(name));
  if (stray) throw new Error(`its text has no :${stray}.${didYouMean(stray, template.names)}`);
  return template;
}

function checked<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new BxError('invalid_config', `queries.${name}: ${messageOf(cause)}`, { cause });
  }
}
