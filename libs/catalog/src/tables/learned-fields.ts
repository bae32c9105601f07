import { revealed, type Sql } from '@bx/runtime';
import type { LearnedFieldEntity } from './learned-field.entity.js';

/** A field that the system has dropped is forgotten after this long. */
const IS_FRESH = `seen_at > now() - interval '30 days'`;
const MAX_FOR_AN_OPERATION = 1000;

export type LearnedField = Pick<LearnedFieldEntity, 'path' | 'type' | 'place'>;

export async function record(
  sql: Sql,
  outlook: string,
  operation: string,
  fields: LearnedField[],
): Promise<void> {
  const own = 'tenant = $1 AND outlook = $2 AND operation = $3';
  const key = [sql.tenant, sql.sealer.hash(outlook), operation];
  // A reply may use values as its keys.
  const stored = fields.map((field) => ({ ...field, path: sql.sealer.disguise(field.path) }));
  await sql.query(`DELETE FROM learned_fields WHERE ${own} AND NOT ${IS_FRESH}`, key);
  // In one order, so that two proxies which learn the same fields cannot deadlock.
  await sql.query(
    `INSERT INTO learned_fields (tenant, outlook, operation, path, type, place)
     SELECT $1, $2, $3, path, type, place
     FROM json_to_recordset($4) AS seen (path text, type text, place integer)
     WHERE (SELECT count(*) FROM learned_fields WHERE ${own}) < ${MAX_FOR_AN_OPERATION}
     ORDER BY path, type
     ON CONFLICT (tenant, outlook, operation, path, type) DO UPDATE SET seen_at = now()`,
    [...key, JSON.stringify(stored)],
  );
}

export function list(sql: Sql, outlook: string): Promise<(LearnedField & { operation: string })[]> {
  return sql.query(
    `SELECT operation, ${revealed('path')}, type, place FROM learned_fields
     WHERE tenant = $1 AND outlook = $2 AND ${IS_FRESH} ORDER BY place, path, type`,
    [sql.tenant, sql.sealer.hash(outlook)],
  );
}
