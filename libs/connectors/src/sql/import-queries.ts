import type { QueryConfig } from '@bx/config';
import { BxError, messageOf } from '@bx/contract';
import { UpstreamError } from '@bx/plugin';
import { describeStatement, type StatementShape } from './describe-statement.js';
import { type NamedQuery, statementOf, toNamedQuery } from './named-query.js';
import { type SqlType, type TypeRow, typesFrom } from './postgres-types.js';
import { AS_TEXT, type ReadOnlySession } from './read-only-session.js';

/** Base types, domains and their arrays. The types of tables' rows can number millions. */
const TYPES = `
  SELECT type.oid, type.typname, element.oid, type.typbasetype
  FROM pg_catalog.pg_type AS type
  LEFT JOIN pg_catalog.pg_type AS element ON element.typarray = type.oid
  WHERE type.typtype IN ('b', 'd') AND coalesce(element.typtype, 'b') <> 'c'`;

export interface ImportedQueries {
  queries: NamedQuery[];
  typeOf: (oid: number) => SqlType;
}

/** Has Postgres check each query, and say what it takes and returns. None of them is run. */
export async function importQueries(
  connector: string,
  configs: Map<string, QueryConfig>,
  session: ReadOnlySession,
  signal: AbortSignal,
): Promise<ImportedQueries> {
  const { client } = session;
  const { rows } = await session.step(signal, () =>
    client.query<TypeRow>({ text: TYPES, rowMode: 'array', types: AS_TEXT }),
  );
  const typeOf = typesFrom(rows);
  const describe = (text: string): Promise<StatementShape> =>
    session.step(signal, () => describeStatement(client, text));

  const queries: NamedQuery[] = [];
  for (const [name, config] of configs) {
    try {
      const shape = await describe(statementOf(config).text);
      queries.push(toNamedQuery(`${connector}.${name}`, config, shape, typeOf));
    } catch (cause) {
      const message = `queries.${name}: ${messageOf(cause)}`;
      if (cause instanceof UpstreamError) throw new UpstreamError(message, cause.facts);
      // A lost connection is no fault of the config.
      throw session.isEnded ? cause : new BxError('invalid_config', message, { cause });
    }
  }
  return { queries, typeOf };
}
