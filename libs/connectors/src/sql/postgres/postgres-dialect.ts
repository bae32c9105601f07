import { hash } from 'node:crypto';
import { loadModule } from 'libpg-query';
import pg from 'pg';
import { type Database, readAll } from '../database.js';
import type { SqlType } from '../sql-types.js';
import { type Cipher, type Dialect, fullName, type Spelling, spliced } from '../written/dialect.js';
import { CHECK_CHARS, SEAL_PREFIX } from '../written/seal.js';
import { parseSelect } from './parse-select.js';
import { findTables } from './postgres-tables.js';

/** `o.f` calls `f(o)` if the row has no such column, so these can be called without brackets. */
const ROW_FUNCTIONS = `
  SELECT DISTINCT proname FROM pg_proc JOIN pg_type AS type ON type.oid = proargtypes[0]
  WHERE pronargs - pronargdefaults <= 1 AND prokind = 'f'
    AND pronamespace <> 'pg_catalog'::regnamespace AND (typtype = 'c' OR typtype = 'p')`;

const BLOCK_BYTES = 32;
/** Their operators cannot fail in a way that depends on the value. */
const PLAIN_TYPES = /^(int|float|Decimal|bool|date str|date-time str)$/;

const spelling: Spelling = {
  name: (identifier) => pg.escapeIdentifier(identifier),
  literal: (value) => pg.escapeLiteral(value),
  text: (value) => `(${value})::text`,
  exact: (text) => `(${text} COLLATE "C")`,
  concat: (...texts) => `(${texts.join(' || ')})`,
  matches: (text, pattern) => `(${text} ~* ${spelling.literal(pattern)})`,
  replace: (text, pattern, replacement) =>
    `regexp_replace(${text}, ${spelling.literal(pattern)}, ${spelling.literal(replacement)}, 'gi')`,
  changed(value, { holds, declared }, change) {
    if (holds === 'json') {
      return `(${change(`to_jsonb(${value})::text`)})::${declared === 'json' ? 'json' : 'jsonb'}`;
    }
    if (holds === 'text') {
      return `(${change(spelling.text(value))})${declared === 'citext' ? '::citext' : ''}`;
    }
    const items = `SELECT ${change('bx_item::text')} FROM unnest(${value}) AS bx_item`;
    return `CASE WHEN ${value} IS NOT NULL THEN ARRAY(${items}) END`;
  },
  // The planner tries a query's operators on a column's commonest values, hidden ones included.
  opaque: (value, { type }) => (PLAIN_TYPES.test(type) ? value : `COALESCE(${value}, NULL)`),
  barrier: 'OFFSET 0',
};

/** Postgres has no cipher without an extension, so SHA-256 in counter mode makes the key stream. */
const cipher: Cipher = {
  // The planner takes each value for a thousand blocks, and would compile the query for that.
  setUp: () => 'SET LOCAL jit = off',
  sql(text, key, header) {
    const bits = (bytes: string): string => `('x' || encode(${bytes}, 'hex'))::bit(256)`;
    const block = bits(`substr(plain, n * ${BLOCK_BYTES} + 1, ${BLOCK_BYTES})`);
    const stream = bits(`sha256(convert_to('${key}' || mac || n, 'UTF8'))`);
    return `(
      SELECT '${SEAL_PREFIX}${header}' || min(mac)
        || string_agg(substr(encode(bit_send(${block} # ${stream}), 'hex'), 9), '' ORDER BY n) || 'z'
      FROM convert_to(${text}, 'UTF8') AS plain,
        left(encode(sha256('${key}${header}'::bytea || plain), 'hex'), ${CHECK_CHARS}) AS mac,
        generate_series(0, length(plain) / ${BLOCK_BYTES}) AS n)`;
  },
  encrypt(plain, secret) {
    const blocks = Math.floor(plain.length / BLOCK_BYTES) + 1;
    return withKeyStream(Buffer.concat([plain], blocks * BLOCK_BYTES), secret);
  },
  decrypt(body, secret) {
    const padded = withKeyStream(body, secret);
    return padded.subarray(0, padded.findLastIndex((byte) => byte !== 0) + 1);
  },
};

function withKeyStream(bytes: Buffer, secret: string): Buffer {
  const blocks = Array.from({ length: Math.ceil(bytes.length / BLOCK_BYTES) }, (_, block) =>
    hash('sha256', `${secret}${block}`, 'buffer'),
  );
  const stream = Buffer.concat(blocks);
  return Buffer.from(bytes.map((byte, at) => byte ^ stream[at]!));
}

export async function loadDialect(
  database: Database,
  typeOf: (oid: number) => SqlType,
  names: string[],
  signal: AbortSignal,
): Promise<Dialect> {
  await loadModule();
  const tables = await findTables(database, typeOf, names, signal);
  const functions = await readAll<string[]>(database, { text: ROW_FUNCTIONS }, signal);
  const columns = tables.flatMap((table) => table.columns);
  const known = {
    types: new Set(columns.filter((one) => one.holds !== 'json').map((one) => one.declared)),
    rowFunctions: new Set(functions.flat()),
    tables,
  };
  return {
    product: 'PostgreSQL',
    tables,
    spelling,
    cipher,
    parse: (sql) => parseSelect(sql, known),
    assemble: ({ text }, replacements) =>
      spliced(text, replacements, ({ reference, table, select }) => {
        const source = select ? `(${select})` : fullName(spelling, table);
        const isNamed = !!reference.alias || (!select && reference.name === table.ownName);
        return isNamed ? source : `${source} AS ${spelling.name(reference.name)}`;
      }),
  };
}
